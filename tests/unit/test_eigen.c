#include "numeric/eigen.h"
#include "support/check.h"

/* Returns the eigenvalues, after holding the result to the definition. */
static const double *decompose_and_check(const double *matrix, size_t n, double scale) {
    double *vectors = test_array(n * n, sizeof(double)), *values = test_array(n, sizeof(double));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) vectors[i * n + j] = j > i ? NAN : matrix[i * n + j];
    assert_true(un_eigen(vectors, n, values, test_array(n, sizeof(double)), test_isa));
    for (size_t k = 0; k < n; k++) {
        if (k > 0) assert_at_most(values[k], values[k - 1]);
        for (size_t i = 0; i < n; i++) {
            long double image = 0, overlap = 0;
            for (size_t j = 0; j < n; j++) {
                image += (long double)matrix[i * n + j] * vectors[k * n + j];
                overlap += (long double)vectors[i * n + j] * vectors[k * n + j];
            }
            assert_near(image, values[k] * vectors[k * n + i], 1e-14 * n * scale);
            assert_near(overlap, i == k, 1e-14 * n);
        }
    }
    return values;
}

static void any_size_rank_and_scale_meets_the_definition(void **state) {
    (void)state;
    const size_t sizes[] = {1, 2, 3, 4, 5, 8, 9, 17, 33, 70};
    const double scales[] = {1e-200, 1, 1e200};
    for (size_t s = 0; s < UN_COUNT(sizes); s++) {
        for (size_t n = sizes[s], rank = 0; rank <= n; rank = 2 * rank + 1) {
            const double *x = test_noise(n * n, n + rank), scale = scales[(s + rank) % 3];
            double *matrix = test_array(n * n, sizeof(double));
            for (size_t i = 0; i < n * n; i++)
                for (size_t r = 0; r < rank; r++)
                    matrix[i] += x[r * n + i / n] * x[r * n + i % n] * (r % 2 ? -scale : scale);
            decompose_and_check(matrix, n, scale * (double)n);
        }
    }
}

static void second_differences_have_their_closed_form(void **state) {
    (void)state;
    enum { N = 40 };
    double matrix[N][N] = {0};
    for (int i = 0; i < N; i++) matrix[i][i] = 2;
    for (int i = 1; i < N; i++) matrix[i][i - 1] = matrix[i - 1][i] = -1;
    const double *values = decompose_and_check((const double *)matrix, N, 1);
    for (int k = 0; k < N; k++)
        assert_near(values[k], 2 + 2 * cos(UN_PI * (k + 1) / (N + 1)), 1e-13);
}

static void an_element_that_is_not_finite_is_refused(void **state) {
    (void)state;
    double matrix[] = {1, 0, NAN, 1}, values[2], scratch[2];
    assert_false(un_eigen(matrix, 2, values, scratch, test_isa));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_size_rank_and_scale_meets_the_definition),
        cmocka_unit_test(second_differences_have_their_closed_form),
        cmocka_unit_test(an_element_that_is_not_finite_is_refused),
    };
    return run_on_each_isa(tests);
}
