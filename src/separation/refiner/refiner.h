/* What the parts of the refiner share, and what its jobs need beside the public calls. */
#ifndef UN_SEPARATION_REFINER_REFINER_H
#define UN_SEPARATION_REFINER_REFINER_H

#include "separation/refiner/network.h"
#include "separation/whiten.h"
#include "unnoise/option.h"
#include "unnoise/refine.h"

struct un_refiner {
    un_pool pool;
    un_isa isa;
    un_refinement found;
    /* The network's inputs are whitening (estimates - mean), and then 1. */
    double mean[UN_REFINER_MAX_CHANNELS];
    double whitening[UN_REFINER_MAX_CHANNELS * UN_REFINER_MAX_CHANNELS];
    /* The range of each estimate in training. */
    double least[UN_REFINER_MAX_CHANNELS], most[UN_REFINER_MAX_CHANNELS];
    un_network net;  /* The active neurons. */
    uint64_t active; /* Their places. */
    double snr_db[UN_REFINER_MAX_CHANNELS], linear_snr_db[UN_REFINER_MAX_CHANNELS];
    const char *json;
};

enum { UN_REFINER_MOST_FRAMES = 81920 };

/* A job has options of its own for the first rows. */
enum { UN_REFINER_LIBRARY_ROWS = 3 };
extern const un_option un_refiner_table[];

/* Whether options that are each in range suit each other and the channels. */
un_status un_refiner_check(size_t inputs, size_t outputs, const un_refiner_options *options,
                           un_error *err);
/* `both` holds the estimates' rows and then the targets'. `options` must have been checked; its
 * `isa` and `threads` are not looked at. */
un_status un_refiner_fit(un_refiner **refiner, const un_recording *both, size_t inputs,
                         const un_refiner_options *options, const un_effort *effort, un_error *err);

/* Fills the network's input rows, a pitch apart, for up to a tile of frames. `centred` is scratch
 * memory of a row for each estimate. */
void un_refiner_inputs(const un_refiner *r, const double *const *estimates, size_t first,
                       size_t count, double *centred, double *inputs);

/* Sets r->json. */
un_status un_refiner_describe(un_refiner *r, un_error *err);

#endif
