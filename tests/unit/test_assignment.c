#include "numeric/assignment.h"
#include "support/check.h"

enum { MOST = 7 };

static double best_by_trying_all(const double *gain, size_t rows, size_t columns, unsigned used) {
    double best = rows ? -INFINITY : 0;
    for (size_t c = 0; rows && c < columns; c++)
        if (!(used >> c & 1))
            best = fmax(best, gain[c] + best_by_trying_all(gain + columns, rows - 1, columns,
                                                           used | 1U << c));
    return best;
}

static void the_pairing_is_the_best_of_all(void **state) {
    (void)state;
    void *scratch = test_array(un_assignment_bytes(MOST), 1);
    for (uint64_t seed = 0; seed < 400; seed++) {
        size_t columns = 1 + seed % MOST, rows = 1 + seed / MOST % columns;
        double *gain = test_noise(rows * columns, seed), sum = 0;
        for (size_t i = 0; seed % 2 && i < rows * columns; i++)
            gain[i] = round(gain[i]); /* Ties. */
        uint32_t column_of[MOST], used = 0;
        un_assign(gain, rows, columns, column_of, scratch);
        for (size_t r = 0; r < rows; r++) {
            assert_true(column_of[r] < columns && !(used >> column_of[r] & 1));
            used |= 1U << column_of[r];
            sum += gain[r * columns + column_of[r]];
        }
        assert_near(sum, best_by_trying_all(gain, rows, columns, 0), 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_pairing_is_the_best_of_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
