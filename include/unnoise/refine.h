/* The refiner: a three-layer network that maps separated sources to the true ones, and so undoes
 * sensors that saturate or bend. A hierarchical genetic algorithm finds its structure and weights.
 *
 *     un_refiner_options options;
 *     un_refiner_defaults(&options, sizeof options);
 *     un_refiner *refiner;
 *     un_refiner_train(&refiner, estimates, 2, true_sources, 2, known_frames, &options, &err);
 *     un_refiner_apply(refiner, estimates, all_frames, refined, &err);
 *     un_refiner_destroy(refiner);
 *
 * This is calibration, and not blind: a refiner belongs to one unmixing of one set of sensors.
 * Samples come as one row for each channel. A sample that is not finite is a gap. */
#ifndef UNNOISE_REFINE_H
#define UNNOISE_REFINE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { UN_REFINER_MAX_CHANNELS = 32, UN_REFINER_MAX_NEURONS = 48 };

typedef enum {
    UN_OUTPUT_SOLVED = 0, /* By least squares, for each network that is tried. */
    UN_OUTPUT_EVOLVED = 1 /* As genes, like the hidden weights: as published, and less accurate. */
} un_output_weights;

typedef struct {
    uint32_t size;           /* Set by un_refiner_defaults. */
    uint32_t isa;            /* A un_isa. Default: the best. */
    uint32_t threads;        /* 1 to 256. Default 0: one for each core. Any gives the same bits. */
    uint32_t seed;           /* Default 0. */
    uint32_t output_weights; /* A un_output_weights. Default SOLVED. */
    uint32_t neurons;        /* Places in the hidden layer, 1 to 48. Default 16. */
    uint32_t population;     /* 4 to 10000. Default 120. */
    uint32_t generations;    /* The most that are bred. Default 40000. */
    uint32_t patience; /* Stop when this many gain under 1%. Default 0: 20, or 300 if EVOLVED. */
    uint32_t elite;    /* The best parents that replace the worst children. Default 2. */
    double alpha;      /* Fitness = error / the linear map's + alpha active share. Default 0.01. */
    /* Each rate goes from its least, for the fittest parent, to its most, for an average one. */
    double least_crossover, most_crossover; /* For a pair. Defaults 0.4 and 0.99. */
    double least_mutation, most_mutation;   /* For a gene. Defaults 0.005 and 0.1. */
    double backprop_step; /* The length of each child's step down its gradient. Default 0.05. */
} un_refiner_options;

typedef struct {
    uint32_t inputs, outputs;
    uint32_t neurons, active_neurons;
    /* The rest is known after training, and zero for a refiner that was loaded. */
    uint32_t generations;
    const double *best_fitness, *mean_fitness; /* Of the first population and each generation. */
    size_t trained_frames, held_out_frames;
    /* For each output, on frames that were held out of training: the refiner's SNR, and that of the
     * linear map with the least squared error. */
    const double *snr_db, *linear_snr_db;
} un_refinement;

typedef struct un_refiner un_refiner;

UN_API void un_refiner_defaults(un_refiner_options *options, size_t sizeof_options);

/* Uses the frames without a gap, or an even choice of 81920 of them if there are more. */
UN_API un_status un_refiner_train(un_refiner **refiner, const double *const *estimates,
                                  uint32_t inputs, const double *const *targets, uint32_t outputs,
                                  size_t frames, const un_refiner_options *options, un_error *err);
UN_API void un_refiner_destroy(un_refiner *refiner); /* Accepts NULL. */
/* Valid until the refiner is destroyed. */
UN_API const un_refinement *un_refiner_findings(const un_refiner *refiner);

/* Fills a row for each output. A gap in one input is a gap in all outputs. Frames do not depend on
 * each other, so any chunking gives the same bits, and several threads may share a refiner. */
UN_API un_status un_refiner_apply(const un_refiner *refiner, const double *const *estimates,
                                  size_t frames, double *const *refined, un_error *err);

/* The model as JSON, in the format of docs/refine.md. Valid until the refiner is destroyed. */
UN_API const char *un_refiner_json(const un_refiner *refiner);
UN_API un_status un_refiner_load(un_refiner **refiner, const char *json, un_isa isa, un_error *err);

#ifdef __cplusplus
}
#endif
#endif
