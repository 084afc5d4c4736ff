/* Removes the lines from a stretch of all the channels of a recording. */
#ifndef UN_SPECTRAL_DEHUM_WHOLE_H
#define UN_SPECTRAL_DEHUM_WHOLE_H

#include "base/threads.h"
#include "spectral/dehum/family.h"

enum { UN_HUM_TRACK_POINTS = 32 };

typedef struct {
    un_hum_findings lines;
    /* The frequency of the first family in equal parts of the stretch; 0 where it is absent. */
    double track[UN_HUM_TRACK_POINTS];
} un_stretch_findings;

typedef struct {
    float *rest; /* The prepared copy, less the families found so far. */
    double unit;
    double left_power; /* Of those families that stay in the output. */
} un_hum_channel;

typedef struct {
    un_hum_search search;
    un_family_fitter fitter;
    un_hum_channel *channels;
    uint32_t channel_count;
} un_whole_dehummer;

/* For up to `most` samples of each channel. The memory must come zeroed. */
void un_whole_dehummer_init(un_whole_dehummer *whole, un_arena *arena, const un_hum_plan *plan,
                            uint32_t channels, size_t most);

/* `count` lasts UN_HUM_LEAST_SECONDS or more. `findings` starts zeroed. */
un_status un_whole_dehum(un_whole_dehummer *whole, const double *const *samples, size_t count,
                         double *const *cleaned, un_stretch_findings *findings,
                         const un_machine *machine, un_error *err);

#endif
