#include "kernels/lagged.h"

#include "kernels/cvec.h"

/* A Hann window mixes each bin with its two neighbours, so all three slide along in registers. */
static void slide(double *out, const double *const plain[2], const double *const roots[2],
                  const double *changes, size_t lags, size_t stride) {
    for (size_t k = 0; k < stride; k += LANES) {
        cvec bin[3], root[3];
        UNROLL for (int i = 0; i < 3; i++) {
            bin[i] = cload(plain[0] + k + i - 1, plain[1] + k + i - 1);
            root[i] = cload(roots[0] + k + i - 1, roots[1] + k + i - 1);
        }
        double *to = out + k;
        for (size_t j = 0; j < lags; j++, to += 2 * stride) {
            cvec sides = cadd(bin[0], bin[2]);
            cstore(to, to + stride, cmadd_real(sides, vsplat(-0.25), cscale(bin[1], vsplat(0.5))));
            UNROLL for (int i = 0; i < 3; i++) {
                bin[i] = cmul(bin[i], root[i]);
                bin[i].re += changes[j];
            }
        }
    }
}

static void gram(double *out, const double *columns, const double *weights, size_t count,
                 size_t length, size_t row_length) {
    enum { TALL = UN_GRAM_TILE, WIDE = 2 };
    for (size_t i = 0; i < count; i += TALL) {
        for (size_t j = 0; j < i + TALL; j += WIDE) {
            vec sums[TALL][WIDE] = {0};
            for (size_t k = 0; k < length; k += LANES) {
                vec weight = vload(weights + k), weighted[WIDE];
                UNROLL for (int b = 0; b < WIDE; b++) {
                    weighted[b] = weight * vload(columns + (j + b) * length + k);
                }
                UNROLL for (int a = 0; a < TALL; a++) {
                    vec own = vload(columns + (i + a) * length + k);
                    UNROLL for (int b = 0; b < WIDE; b++) {
                        sums[a][b] = vmadd(own, weighted[b], sums[a][b]);
                    }
                }
            }
            UNROLL for (int a = 0; a < TALL; a++) {
                UNROLL for (int b = 0; b < WIDE; b++) out[(i + a) * row_length + j + b] =
                    vsum(sums[a][b]);
            }
        }
    }
}

const un_lagged_kernels UN_TABLE(un_lagged) = {.lanes = LANES, .slide = slide, .gram = gram};
