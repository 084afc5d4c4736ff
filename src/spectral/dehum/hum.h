/* What the parts of dehum share: the families of lines, and which of them are to go. */
#ifndef UN_SPECTRAL_DEHUM_HUM_H
#define UN_SPECTRAL_DEHUM_HUM_H

#include "kernels/lines.h"
#include "unnoise/dehum.h"
#include "unnoise/option.h"

enum { UN_HUM_BANKS = 7, UN_HUM_HARMONICS = UN_HUM_BANKS * UN_BANK };
enum { UN_HUM_HIGHEST_RATE = 1000000 };
#define UN_HUM_LEAST_SECONDS 2.0
#define UN_HUM_LOWEST_HZ 15.0
#define UN_HUM_LEAST_HOP_SECONDS 0.016

/* The rows for `double frequency` and `uint32_t lines`. */
extern const char *const un_hum_line_choices[];
#define UN_HUM_OPTIONS(owner)                                                                      \
    {.name = "frequency",                                                                          \
     .type = UN_OPT_REAL,                                                                          \
     .offset = offsetof(owner, frequency),                                                         \
     .def = NAN,                                                                                   \
     .min = 1e-6,                                                                                  \
     .max = UN_HUM_HIGHEST_RATE,                                                                   \
     .value_name = "HZ",                                                                           \
     .help = "remove only the line near this frequency, and its harmonics",                        \
     .advice = "It need be right only within 1%: the line is found and followed."},                \
    {                                                                                              \
        .name = "lines", .type = UN_OPT_CHOICE, .offset = offsetof(owner, lines),                  \
        .choices = un_hum_line_choices, .help = "which lines are removed",                         \
        .advice = "By default mains hum always is. Other lines are removed from sound at 8 kHz "   \
                  "or more unless they are like a held note, and elsewhere only reported."         \
    }

/* The methods are tuned for lines above 15 Hz, so for a slower one that the user names they take
 * time to run faster. Frequencies and times inside them are on that clock. */
typedef struct {
    double rate, speed_up;
    double named; /* 0 if none is. */
    un_dehum_lines lines;
    bool is_sound;
    un_isa isa;
} un_hum_plan;

un_hum_plan un_hum_plan_for(double rate, double frequency, uint32_t lines, bool is_audio,
                            un_isa isa);

un_status un_hum_check_plan(const un_hum_plan *plan, un_error *err);
/* Whether any line at all is in view. */
bool un_hum_is_possible(const un_hum_plan *plan);

extern const double un_mains_hz[2];

/* Where a frequency lies in the sampled spectrum. */
double un_alias(double frequency, double rate);
/* Whether a line there can be told from slow drift, and from its own mirror image. */
bool un_hum_is_in_view(double frequency, double rate);
/* The frequencies at which a family is sought whatever its strength. Returns how many: up to 2. */
size_t un_hum_nominals(const un_hum_plan *plan, double *nominals);
/* How far a family may lie from its nominal frequency. */
double un_hum_tolerance(double nominal);
bool un_hum_is_mains(const un_hum_plan *plan, double frequency);
/* As near to 50 or 60 Hz as a public grid keeps. */
bool un_hum_is_grid_frequency(const un_hum_plan *plan, double frequency);
bool un_hum_is_named(const un_hum_plan *plan, double frequency);
/* The fewest whole periods that make a hop: its window then nulls the neighbouring harmonics. */
size_t un_hum_hop(double frequency, double rate);
size_t un_hum_longest_hop(double rate);
void un_hum_write_rise(float *rise, size_t hop);
/* Whether a hop has so few gaps that it can be learnt from. */
bool un_hum_is_whole_hop(const float *samples, size_t hop);

static inline int un_first_harmonic(size_t bank) { return (int)(bank * UN_BANK) + 1; }

typedef enum { UN_UNUSED_HARMONIC, UN_DIRECT_HARMONIC, UN_ALIASED_HARMONIC } un_harmonic_kind;

/* Fills kinds[k - 1] for each harmonic k, and returns how many banks hold any that is used. */
size_t un_hum_sort_harmonics(const un_hum_plan *plan, double frequency, un_harmonic_kind *kinds);
/* Harmonics fall with their number: a line too strong for its alias is the wanted signal's. */
static inline bool un_hum_may_be_alias(size_t k, double power, double family_power) {
    return power * (double)((k - 1) * (k - 1)) <= 4 * family_power;
}
/* Whether the harmonics for which is_clear[k - 1] holds are those of mains hum, and not merely
 * lines that lie on its multiples. */
bool un_hum_is_mains_like(const un_hum_plan *plan, const bool *is_clear);
/* Whether a line is on the musical scale; and whether it also has harmonics. */
bool un_hum_is_in_tune(double frequency);
bool un_hum_is_note_like(double frequency, const bool *is_clear);
/* Whether a line is nearly all of the signal: a tuning fork, say, or a test tone. */
bool un_hum_is_lone_note(double frequency, double power, double rest);

typedef enum {
    UN_HUM_REMOVED,
    UN_HUM_NOT_ASKED_FOR,
    UN_HUM_MAY_BE_MEASURED,
    UN_HUM_MAY_BE_A_NOTE
} un_hum_fate;

un_hum_fate un_hum_fate_of(const un_hum_plan *plan, double frequency, bool may_be_a_note);

/* Whether a line would be removed as mains, while one at `ratio` times it would be left. */
bool un_hum_may_be_overtone(const un_hum_plan *plan, double frequency, double ratio);
/* Whether it is that line's harmonic `order`, given power[k - 1] for the harmonics up to `order`
 * + 1. */
bool un_hum_is_in_comb(const un_hum_plan *plan, double frequency, size_t order,
                       const double *power);

/* A family that was found. Frequencies are on the plan's clock. */
typedef struct {
    double frequency, lowest, highest;
    double power;
    double rest; /* The power of the channel above 10 Hz without it, in the same unit. */
    bool has_harmonic[UN_HUM_HARMONICS];
    bool has_steps;   /* Sudden changes of level. */
    size_t sightings; /* The stretches and channels that were merged into this. */
    un_hum_fate fate;
} un_hum_family;

enum { UN_HUM_MOST_FAMILIES = 16 };

typedef struct {
    size_t count;
    un_hum_family families[UN_HUM_MOST_FAMILIES];
} un_hum_findings;

/* Adds a family, or merges it into one of nearly its frequency. Past the limit it is dropped. */
void un_hum_findings_add(un_hum_findings *findings, const un_hum_family *family);
void un_hum_findings_merge(un_hum_findings *findings, const un_hum_findings *more);

#endif
