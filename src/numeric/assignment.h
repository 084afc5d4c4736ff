/* The best one-to-one pairing of rows with columns (the Hungarian method). */
#ifndef UN_NUMERIC_ASSIGNMENT_H
#define UN_NUMERIC_ASSIGNMENT_H

#include <stddef.h>
#include <stdint.h>

size_t un_assignment_bytes(size_t columns);

/* `gain` is rows by columns, row by row, with rows <= columns and every element finite. Sets
 * column_of[row] so that no column is used twice and the sum of the gains is greatest. `scratch`
 * holds un_assignment_bytes, aligned for a double. */
void un_assign(const double *gain, size_t rows, size_t columns, uint32_t *column_of, void *scratch);

#endif
