/* A simulated duct: a controller, the paths through the air, and a microphone. */
#ifndef UN_JOBS_ANC_LOOP_H
#define UN_JOBS_ANC_LOOP_H

#include "adaptive/anc.h"
#include "adaptive/delay_line.h"
#include "base/random.h"
#include "jobs/task.h"

typedef struct {
    double *taps, norm;
    size_t count;
} un_path;

/* The taps last as long as the task. */
un_status un_read_path(un_task *task, un_source *source, un_path *path, un_error *err);

typedef struct {
    un_path primary, secondary, model;
    un_anc_options controller;
    double microphone_noise; /* Its deviation, as a share of the noise's; or 0. */
} un_duct;

typedef struct {
    const un_duct *duct;
    un_anc *controller;
    un_delay_line noise, played;
    un_random random;
    double energy, samples; /* Of the noise at the microphone, so far. */
} un_anc_loop;

un_status un_anc_loop_open(un_anc_loop *loop, const un_duct *duct, un_task *task, uint32_t stream,
                           un_error *err);
/* Replaces the noise by what the microphone hears without control, and writes what it hears with
 * control to `residual`. */
void un_anc_loop_run(un_anc_loop *loop, double *noise, double *residual, size_t count);

#endif
