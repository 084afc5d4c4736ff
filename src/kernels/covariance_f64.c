#include "kernels/covariance.h"
#include "kernels/vec.h"

static void update(double *tile, const double *diagonal, double gain, const double *h,
                   const double *u, double *g, size_t n) {
    for (size_t top = 0; top < n; top += LANES) {
        vec sums[LANES] = {0}, row_h[LANES], row_u[LANES];
        UNROLL for (int r = 0; r < LANES; r++) {
            row_h[r] = vsplat(h[top + r]), row_u[r] = vsplat(u[top + r]);
        }
        for (size_t left = 0; left < top; left += LANES, tile += LANES * LANES) {
            vec column_h = vload(h + left), column_u = vload(u + left), mirrored = vload(g + left);
            UNROLL for (int r = 0; r < LANES; r++) {
                vec c = vmsub(row_h[r], column_h, vload(tile + r * LANES));
                vstore(tile + r * LANES, c);
                sums[r] = vmadd(c, column_u, sums[r]);
                mirrored = vmadd(c, row_u[r], mirrored);
            }
            vstore(g + left, mirrored);
        }
        /* The tile on the diagonal is whole, and its own mirror image. */
        vec own = {0}, added = gain * vload(diagonal + top);
        vtranspose(sums);
        UNROLL for (int r = 0; r < LANES; r++) {
            vec c = vmsub(row_h[r], vload(h + top), vload(tile + r * LANES));
            c += vkeep(vlanes() == (double)r, added);
            vstore(tile + r * LANES, c);
            own = vmadd(c, row_u[r], own + sums[r]);
        }
        vstore(g + top, own);
        tile += LANES * LANES;
    }
}

const un_covariance_kernels UN_TABLE(un_covariance) = {.update = update};
