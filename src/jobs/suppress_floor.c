#include "jobs/suppress_floor.h"

#include <math.h>

#include "base/common.h"
#include "numeric/level.h"

enum { PAUSE_STEPS = 3 }; /* How far above the quietest share a frame is still a pause. */
static const double STEP_DB = 0.5, LOWEST_DB = -600, QUIET_SHARE = 0.05;

static void end_frame(un_floor_meter *meter) {
    double power = meter->energy / (double)meter->filled;
    meter->energy = 0, meter->filled = 0;
    if (!(power > 0 && isfinite(power))) return;
    double step = (10 * log10(power) - LOWEST_DB) / STEP_DB;
    meter->frames_at[lround(un_clamp(step, 0, UN_FLOOR_STEPS - 1))]++;
    meter->frames++;
}

void un_floor_meter_hear(un_floor_meter *meter, const double *samples, size_t count,
                         size_t frame_size, un_isa isa) {
    for (size_t done = 0, piece; done < count; done += piece) {
        piece = un_min(count - done, frame_size - meter->filled);
        un_level level = un_measure_level(samples + done, piece, isa);
        meter->energy += un_square(level.deviation) * (double)piece;
        meter->filled += piece;
        if (meter->filled == frame_size) end_frame(meter);
    }
}

void un_floor_meter_merge(un_floor_meter *meter, const un_floor_meter *other) {
    for (size_t step = 0; step < UN_FLOOR_STEPS; step++)
        meter->frames_at[step] += other->frames_at[step];
    meter->frames += other->frames;
}

size_t un_floor_meter_pauses(const un_floor_meter *meter) {
    size_t step = 0, count = 0;
    while (step < UN_FLOOR_STEPS && (double)count <= QUIET_SHARE * (double)meter->frames)
        count += meter->frames_at[step++];
    for (size_t end = un_min(step + PAUSE_STEPS, UN_FLOOR_STEPS); step < end; step++)
        count += meter->frames_at[step];
    return count;
}

double un_floor_meter_level_db(const un_floor_meter *meter, size_t frames) {
    double sum = 0;
    size_t count = 0;
    for (size_t step = 0; step < UN_FLOOR_STEPS && count < frames; step++) {
        size_t taken = un_min(meter->frames_at[step], frames - count);
        if (taken) sum += (double)taken * pow(10, (LOWEST_DB + STEP_DB * (double)step) / 10);
        count += taken;
    }
    return count ? 10 * log10(sum / (double)count) : NAN;
}
