#include <stdlib.h>
#include <string.h>

#include "numeric/cholesky.h"
#include "numeric/toeplitz.h"
#include "support/check.h"

enum { N = 37 };

/* A positive definite Toeplitz matrix, and b = matrix times `truth`. */
static void make_system(double *column, double *matrix, const double *truth, double *b) {
    for (int i = 0; i < N; i++) column[i] = pow(0.9, i) * cos(0.7 * i);
    for (int i = 0; i < N; i++) {
        b[i] = 0;
        for (int j = 0; j < N; j++) b[i] += (matrix[i * N + j] = column[abs(i - j)]) * truth[j];
    }
}

static void both_recover_a_known_solution(void **state) {
    (void)state;
    double column[N], matrix[N * N], b[N], x[N], work[3 * N];
    const double *truth = test_noise(N, 1);
    make_system(column, matrix, truth, b);
    assert_int_equal(un_toeplitz_solve(column, b, N, x, work, test_isa), N);
    assert_true(un_cholesky(matrix, N));
    un_cholesky_solve(matrix, N, b);
    for (int i = 0; i < N; i++) {
        assert_near(x[i], truth[i], 1e-12);
        assert_near(b[i], truth[i], 1e-12);
    }
}

static void the_explained_energy_is_that_of_each_solution(void **state) {
    (void)state;
    double column[N], matrix[N * N], b[2][N], explained[2][N], work[3 * N];
    for (int row = 0; row < 2; row++) make_system(column, matrix, test_noise(N, row), b[row]);
    un_toeplitz_explain(column, *b, 2, N, *explained, work, test_isa);
    for (int size = 1; size <= N; size++) {
        for (int i = 0; i < size * size; i++) matrix[i] = column[abs(i / size - i % size)];
        assert_true(un_cholesky(matrix, size));
        for (int row = 0; row < 2; row++) {
            double x[N], energy = 0;
            un_cholesky_solve(matrix, size, memcpy(x, b[row], sizeof x));
            for (int i = 0; i < size; i++) energy += x[i] * b[row][i];
            assert_near(explained[row][size - 1], energy, 1e-10);
        }
    }
}

static void both_notice_a_singular_matrix(void **state) {
    (void)state;
    double ones[] = {1, 1, 1, 1}, b[] = {3, 3}, x[2], work[6];
    assert_int_equal(un_toeplitz_solve(ones, b, 2, x, work, test_isa), 1);
    assert_true(x[0] == 3 && x[1] == 0);
    assert_false(un_cholesky(ones, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_recover_a_known_solution),
        cmocka_unit_test(the_explained_energy_is_that_of_each_solution),
        cmocka_unit_test(both_notice_a_singular_matrix),
    };
    return run_on_each_isa(tests);
}
