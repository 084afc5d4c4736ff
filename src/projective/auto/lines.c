/* The line that stands highest over the spectrum near it is taken out of the record, then those of
 * its harmonics that are there, and so on. Powers are counted in units of that nearby spectrum, in
 * which noise has an exponential distribution. Frequencies are in cycles a sample. */
#include "projective/auto/lines.h"

#include <math.h>
#include <string.h>

#include "kernels/curves.h"
#include "kernels/vector.h"
#include "numeric/fft.h"
#include "numeric/quantile.h"

enum { MOST_LINES = 96, MOST_MISSES = 4, TUNINGS = 3, OVERSAMPLING = 2 };
enum { BANDS = 32, NARROWEST_BAND = 48, WIDEST_BAND = 256 }; /* In bins, for the floors. */
static const double LINE_ABOVE_LOG_FRAMES = 5, HARMONIC_ABOVE = 2.5, LEAST_CYCLES = 16;
static const double CHANCE_DEVIATIONS = 2, LEAST_FLOOR = 1e-20;

typedef struct {
    double fundamental, multiple; /* A family of harmonics starts at a multiple of 1. */
    double cosine, sine, power;
} line;

typedef struct {
    const un_record *record;
    const un_vector_kernels_f64 *vector;
    double *rest; /* What the lines leave. Zero where a sample is not known. */
    double *known, *cosine, *sine, *slope;
    un_fft fft;
    size_t size, band, bands;
    double *padded, *re, *im, *floors;
    line lines[MOST_LINES];
    size_t count;
} fitter;

static void draw(const fitter *f, const line *l, const double *weight) {
    un_curves_f64(f->record->machine->isa)
        ->sinusoid(l->fundamental * l->multiple, weight, f->record->frames, f->cosine, f->sine);
}

static void add_drawn(const fitter *f, double *to, double cosine, double sine) {
    f->vector->add_scaled(to, cosine, f->cosine, f->record->frames);
    f->vector->add_scaled(to, sine, f->sine, f->record->frames);
}

static double dot(const fitter *f, const double *a, const double *b) {
    return f->vector->dot(a, b, f->record->frames);
}

static double floor_at(const fitter *f, double frequency) {
    double folded = fabs(frequency - round(frequency));
    return f->floors[un_min((size_t)(folded * (double)f->size) / f->band, f->bands - 1)];
}

/* Fits the drawn line to the rest, which must not hold an earlier fit of it. */
static void fit_drawn(const fitter *f, line *l) {
    double cc = dot(f, f->cosine, f->cosine), ss = dot(f, f->sine, f->sine);
    double cs = dot(f, f->cosine, f->sine), ridge = 1e-9 * (cc + ss); /* One may be all zeros. */
    double rc = dot(f, f->rest, f->cosine), rs = dot(f, f->rest, f->sine);
    double determinant = (cc + ridge) * (ss + ridge) - cs * cs;
    l->cosine = ((ss + ridge) * rc - cs * rs) / determinant;
    l->sine = ((cc + ridge) * rs - cs * rc) / determinant;
    l->power = (l->cosine * rc + l->sine * rs) / 2 / floor_at(f, l->fundamental * l->multiple);
}

static void take_out(const fitter *f, line *l) {
    draw(f, l, f->known);
    fit_drawn(f, l);
    add_drawn(f, f->rest, -l->cosine, -l->sine);
}

/* A Gauss-Newton step on the fundamental of a family, whose lines are then fitted anew. */
static void tune(const fitter *f, line *family, size_t count) {
    size_t frames = f->record->frames;
    memset(f->slope, 0, frames * sizeof *f->slope);
    for (line *l = family; l < family + count; l++) {
        draw(f, l, f->known);
        add_drawn(f, f->slope, l->multiple * l->sine, -l->multiple * l->cosine);
    }
    for (size_t n = 0; n < frames; n++) f->slope[n] *= 2 * UN_PI * ((double)n - (double)frames / 2);
    double steepness = dot(f, f->slope, f->slope), most = 0.5 / (double)frames;
    double step = steepness > 0 ? un_clamp(dot(f, f->slope, f->rest) / steepness, -most, most) : 0;
    for (line *l = family; l < family + count; l++) {
        if (count > 1) draw(f, l, f->known);
        add_drawn(f, f->rest, l->cosine, l->sine);
        l->fundamental += step;
        take_out(f, l);
    }
}

/* A floor is a median, which is worth a mean of half as many values. */
static double values_in_floor(const fitter *f) { return (double)f->band / OVERSAMPLING / 2; }

/* Floors that differ from the typical one only by chance are given that more precise value. */
static void measure_floors(const fitter *f, const double *power, double *scratch) {
    for (size_t band = 0; band < f->bands; band++) {
        for (size_t k = 0; k < f->band / OVERSAMPLING; k++)
            scratch[k] = power[band * f->band + OVERSAMPLING * k];
        f->floors[band] = un_take_median(scratch, f->band / OVERSAMPLING) / M_LN2 + LEAST_FLOOR;
    }
    memcpy(scratch, f->floors, f->bands * sizeof *scratch);
    double typical = un_take_median(scratch, f->bands),
           chance = CHANCE_DEVIATIONS / sqrt(values_in_floor(f));
    for (size_t band = 0; band < f->bands; band++)
        if (fabs(log(f->floors[band] / typical)) < chance) f->floors[band] = typical;
}

static line highest_peak(fitter *f, double known) {
    double *power = f->re;
    memcpy(f->padded, f->rest, f->record->frames * sizeof *f->rest);
    un_fft_forward_f64(&f->fft, f->padded, f->re, f->im);
    for (size_t k = 0; k < f->size / 2; k++)
        power[k] = (un_square(f->re[k]) + un_square(f->im[k])) / known;
    measure_floors(f, power, f->im);
    line best = {.multiple = 1};
    for (size_t band = 0, k = OVERSAMPLING; band < f->bands; band++) {
        for (; k < (band + 1 < f->bands ? (band + 1) * f->band : f->size / 2); k++) {
            if (power[k] <= best.power * f->floors[band]) continue;
            best.power = power[k] / f->floors[band];
            best.fundamental = (double)k / (double)f->size;
        }
    }
    return best;
}

static void add_harmonics(fitter *f, double fundamental) {
    for (size_t multiple = 2, misses = 0; misses < MOST_MISSES && f->count < MOST_LINES;
         multiple++) {
        line *l = &f->lines[f->count];
        *l = (line){.fundamental = fundamental, .multiple = (double)multiple};
        draw(f, l, f->known);
        fit_drawn(f, l);
        misses = l->power > HARMONIC_ABOVE ? 0 : misses + 1;
        if (misses) continue;
        add_drawn(f, f->rest, -l->cosine, -l->sine);
        f->count++;
    }
}

static un_status find_lines(fitter *f, double known, un_error *err) {
    double values = values_in_floor(f); /* The fewer, the likelier a floor is too low. */
    double threshold = values * expm1((log(known) + LINE_ABOVE_LOG_FRAMES) / values);
    for (line peak = highest_peak(f, known); peak.power > threshold && f->count < MOST_LINES;
         peak = highest_peak(f, known)) {
        UN_TRY(un_check_stop(f->record->machine, err));
        line *family = &f->lines[f->count++];
        *family = peak;
        take_out(f, family);
        for (int i = 0; i < TUNINGS; i++) tune(f, family, 1);
        add_harmonics(f, family->fundamental);
    }
    /* Each was fitted with the later ones still in the way. */
    for (size_t first = 0, end = 1; first < f->count; first = end++) {
        while (end < f->count && f->lines[end].multiple > 1) end++;
        tune(f, f->lines + first, end - first);
    }
    return UN_OK;
}

static double take_out_mean(const fitter *f, double known) {
    double mean = dot(f, f->rest, f->known) / known;
    f->vector->add_scaled(f->rest, -mean, f->known, f->record->frames);
    return mean;
}

static un_status fit(fitter *f, un_lines *lines, un_error *err) {
    const un_record *record = f->record;
    for (size_t n = 0; n < record->frames; n++) {
        f->known[n] = record->state[n] == UN_SAMPLE_KNOWN;
        f->rest[n] = f->known[n] * record->x[n];
    }
    double known = dot(f, f->known, f->known), mean = take_out_mean(f, known);
    UN_TRY(find_lines(f, known, err));
    mean += take_out_mean(f, known);

    lines->freedom = 1, lines->power = 0;
    for (size_t n = 0; n < record->frames; n++) lines->fitted[n] = mean, f->known[n] = 1;
    for (const line *l = f->lines; l < f->lines + f->count; l++) {
        double gain = l->power > HARMONIC_ABOVE ? 1 - un_square(HARMONIC_ABOVE / l->power) : 0;
        draw(f, l, f->known);
        add_drawn(f, lines->fitted, gain * l->cosine, gain * l->sine);
        if (l->fundamental * (double)record->frames >= LEAST_CYCLES)
            lines->power += 2 * l->power * floor_at(f, l->fundamental * l->multiple) / known;
        /* A frequency that was searched for costs more than one that was known. */
        lines->freedom +=
            l->multiple > 1 ? 2 : 3 + 2 * un_square(log(known) / l->power) * log(known);
    }
    return UN_OK;
}

un_status un_fit_lines(const un_record *record, un_lines *lines, un_error *err) {
    un_pool pool = {0};
    un_isa isa = record->machine->isa;
    size_t size = un_fft_size_at_least(OVERSAMPLING * record->frames);
    size_t band = un_min(un_max(size / 2 / BANDS, NARROWEST_BAND), WIDEST_BAND);
    fitter f = {.record = record,
                .vector = un_vector_f64(isa),
                .rest = un_record_doubles(record, &pool),
                .known = un_record_doubles(record, &pool),
                .cosine = un_record_doubles(record, &pool),
                .sine = un_record_doubles(record, &pool),
                .slope = un_record_doubles(record, &pool),
                .size = size,
                .band = band,
                .bands = size / 2 / band,
                .padded = un_pool_take(&pool, size, sizeof(double)),
                .re = un_pool_take(&pool, size / 2 + 1, sizeof(double)),
                .im = un_pool_take(&pool, size / 2 + 1, sizeof(double)),
                .floors = un_pool_take(&pool, size / band, sizeof(double))};
    f.fft = un_pool_fft_f64(&pool, size, isa);
    if (pool.failed) return un_finish_stage(&pool, UN_OUT_OF_MEMORY(err));
    return un_finish_stage(&pool, fit(&f, lines, err));
}
