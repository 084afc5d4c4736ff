#include "base/common.h"
#include "kernels/multiply.h"
#include "kernels/vec.h"

typedef UN_PRECISION(un_product) product;

/* The sums that are held in registers: for a block of rows, and for the rows left over. */
enum { BLOCK_ROWS = 4, BLOCK_VECTORS = 3, ROW_VECTORS = 4 };

UN_INLINE void multiply_block(const product *p, size_t row, size_t column, int rows, int vectors) {
    vec sum[BLOCK_ROWS][ROW_VECTORS] = {0};
    const real *a = p->a + row * p->a_row, *b = p->b + column;
    for (size_t k = 0; k < p->inner; k++, a += p->a_step, b += p->width) {
        UNROLL for (int r = 0; r < rows; r++) {
            vec factor = vsplat(a[r * p->a_row]);
            UNROLL for (int v = 0; v < vectors; v++) {
                sum[r][v] = vmadd(factor, vload(b + v * LANES), sum[r][v]);
            }
        }
    }
    UNROLL for (int r = 0; r < rows; r++) {
        UNROLL for (int v = 0; v < vectors; v++) {
            vstore(p->out + (row + r) * p->out_width + column + v * LANES, sum[r][v]);
        }
    }
}

UN_INLINE void multiply_rows(const product *p, size_t row, int rows, int vectors) {
    size_t end = p->lower ? un_min(p->width, un_round_up(row + BLOCK_ROWS, LANES)) : p->width;
    size_t column = 0;
    for (; column + vectors * LANES <= end; column += vectors * LANES)
        multiply_block(p, row, column, rows, vectors);
    size_t left = (end - column) / LANES;
    if (left == 3) multiply_block(p, row, column, rows, 3);
    if (left == 2) multiply_block(p, row, column, rows, 2);
    if (left == 1) multiply_block(p, row, column, rows, 1);
}

static void multiply(const product *given) {
    const product p = *given; /* A copy, which the stores cannot be taken to change. */
    size_t row = 0;
    for (; row + BLOCK_ROWS <= p.rows; row += BLOCK_ROWS)
        multiply_rows(&p, row, BLOCK_ROWS, BLOCK_VECTORS);
    for (; row + 2 <= p.rows; row += 2) multiply_rows(&p, row, 2, ROW_VECTORS);
    if (row < p.rows) multiply_rows(&p, row, 1, ROW_VECTORS);
}

const UN_PRECISION(un_multiply_kernels) UN_TABLE(un_multiply) = {.multiply = multiply};
