/* Rows join one at a time, each along the cheapest path that ends in a free column. Prices on the
 * columns keep every step's cost from being negative, so Dijkstra's search finds that path. */
#include "numeric/assignment.h"

#include <math.h>
#include <stdbool.h>

static const uint32_t NOBODY = UINT32_MAX;

typedef struct {
    double price, distance;
    uint32_t owner, reached_from; /* Rows. */
    bool settled;
} column;

size_t un_assignment_bytes(size_t columns) { return columns * sizeof(column); }

static uint32_t find_free_column(const double *gain, uint32_t row, column *table, size_t columns) {
    for (size_t c = 0; c < columns; c++) table[c].distance = INFINITY, table[c].settled = false;
    for (double base = 0;;) {
        uint32_t nearest = NOBODY;
        for (uint32_t c = 0; c < columns; c++) {
            if (table[c].settled) continue;
            double distance = base + table[c].price - gain[row * columns + c];
            if (!(distance >= table[c].distance))
                table[c].distance = distance, table[c].reached_from = row;
            if (nearest == NOBODY || table[c].distance < table[nearest].distance) nearest = c;
        }
        table[nearest].settled = true;
        row = table[nearest].owner;
        if (row == NOBODY) return nearest;
        base = table[nearest].distance - table[nearest].price + gain[row * columns + nearest];
    }
}

void un_assign(const double *gain, size_t rows, size_t columns, uint32_t *column_of,
               void *scratch) {
    column *table = scratch;
    for (size_t c = 0; c < columns; c++) table[c] = (column){.owner = NOBODY};
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t end = find_free_column(gain, row, table, columns);
        for (size_t c = 0; c < columns; c++)
            if (table[c].settled) table[c].price += table[end].distance - table[c].distance;
        column_of[row] = NOBODY;
        while (end != NOBODY) {
            uint32_t mover = table[end].owner = table[end].reached_from, left = column_of[mover];
            column_of[mover] = end;
            end = left;
        }
    }
}
