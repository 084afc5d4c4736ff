/* Work on spectral lines, with a bank of neighbouring harmonics in the lanes.
 *
 * Hum is Re sum_k a_k exp(2 pi j k phase). The envelopes a_k and the phase are given at knots a hop
 * apart, and run straight between them. A table has a row for each knot. */
#ifndef UN_KERNELS_LINES_H
#define UN_KERNELS_LINES_H

#include "kernels/dispatch.h"

enum { UN_BANK = 16, UN_FOLDS = 4, UN_CELL = 4 };

typedef struct {
    float lane[UN_BANK];
} un_lanes;

typedef struct {
    float re[UN_BANK], im[UN_BANK];
} un_phasors;

typedef struct {
    const double *phase; /* In turns, at each knot. */
    const float *rise;   /* The rising half of a Hann window of two hops. */
    size_t hop;
} un_carrier;

/* `first` is the harmonic in lane 0. Where a function takes z and a, the error is z - a; a NULL
 * `a` stands for zeros. `usable` is 1 or 0 for each row, and two zeros follow. */
typedef struct {
    /* The envelopes in `count` samples, under Hann windows centred on the knots. A NaN counts as 0.
     * Row 0 is added to, and the last row holds only the rising half of its window. */
    void (*demodulate)(un_phasors *z, const float *x, size_t count, un_carrier carrier, int first);
    /* x += gain hum */
    void (*add_hum)(float *x, size_t count, float gain, const un_phasors *a, un_carrier carrier,
                    int first);
    /* z_k *= exp(-2 pi j k turns), with `turns` for each row. */
    void (*rotate)(un_phasors *z, const float *turns, size_t rows, int first);
    /* z = z by + a */
    void (*scale_add)(un_phasors *z, const un_lanes *by, const un_phasors *a, size_t rows);
    /* out = z |a| / |z| */
    void (*match_level)(un_phasors *out, const un_phasors *z, const un_phasors *a, size_t rows);
    /* For each row, lead += sum k w Im(z conj a) and trust += sum k^2 w |a|^2. */
    void (*compare)(float *lead, float *trust, const un_phasors *z, const un_phasors *a,
                    const un_lanes *w, size_t rows, int first);
    /* The error's power under a triangle of five rows. It is infinite in a row that is not usable.
     */
    void (*spread)(un_lanes *power, const un_phasors *z, const un_phasors *a, const float *usable,
                   size_t rows);
    /* Turns spread power into weights, and gives each lane's median weight. */
    void (*weigh)(un_lanes *power, size_t rows, un_lanes *median);
    /* The sum of log(before / after) over the usable rows of two tables of spread power. */
    un_lanes (*gain)(const un_lanes *before, const un_lanes *after, size_t rows);
    /* The sum of log(1 + scale w |error|^2). */
    un_lanes (*loss)(const un_phasors *z, const un_phasors *a, const un_lanes *w, float scale,
                     size_t rows);
    /* The weighted means, and the weights, of cells of UN_CELL rows. */
    void (*pool)(un_phasors *means, un_lanes *sums, const un_phasors *z, const un_lanes *w,
                 size_t rows);
    /* The straight lines through two or more cells, at each row. */
    void (*expand)(un_phasors *a, const un_phasors *cells, size_t rows);
    /* Averages over about `length` rows each way. */
    void (*blur)(un_lanes *w, size_t rows, float length);
} un_line_kernels;

UN_KERNELS(un_line_kernels, un_lines_f32)

/* Minimises sum w |z - a|^2 + stiffness sum |differences of a|^2 in each lane. */
typedef struct {
    const un_phasors *z;
    const un_lanes *w;
    size_t rows; /* More than the order. */
    int order;   /* Of the differences: 2 or 3. */
    un_lanes stiffness;
    double *work; /* UN_SMOOTHER_WORK doubles for each row. */
} un_smoothing;

enum { UN_SMOOTHER_WORK = 5 * UN_BANK };

typedef struct {
    void (*smooth)(un_phasors *a, const un_smoothing *problem);
    /* Each block of rows is predicted from a fit that leaves out every UN_FOLDS-th block. */
    void (*predict)(un_phasors *a, const un_smoothing *problem, size_t block);
} un_smoother_kernels;

UN_KERNELS(un_smoother_kernels, un_smoother_f64)

#endif
