#include <string.h>

#include "projective/subspace.h"
#include "support/check.h"

static un_subspaces make_subspaces(un_pool *pool, size_t dimension, size_t rows, size_t axes) {
    un_subspaces s;
    un_subspaces_init(&s, pool, dimension, rows, axes, test_isa);
    assert_false(pool->failed);
    return s;
}

/* The cosine transform's vector `k` of `size`: orthonormal, and for k > 0 of zero mean. */
static double wave(size_t k, size_t n, size_t size) {
    return sqrt(2 / (double)size) * cos(UN_PI * (double)k * ((double)n + 0.5) / (double)size);
}

static double along_wave(const float *axis, size_t k, size_t size) {
    double sum = 0;
    for (size_t j = 0; j < size; j++) sum += axis[j] * wave(k, j, size);
    return sum;
}

/* Rows whose axes are waves 1, 2 ..., with the given scatters. */
static void fill_cloud(un_subspaces *s, size_t lane, size_t rows, const double *scatters,
                       size_t rank, double gain) {
    un_cloud *cloud = &s->cloud[lane];
    cloud->count = rows;
    for (size_t r = 0; r < rows; r++) {
        for (size_t j = 0; j < s->dimension; j++) {
            double sum = 0.25;
            for (size_t k = 1; k <= rank; k++)
                sum += sqrt(scatters[k - 1]) * wave(k, r, rows) * wave(k, j, s->dimension);
            cloud->rows[r * s->width + j] = (float)(gain * sum);
        }
    }
}

static void l2_axes_are_exact_for_close_and_equal_eigenvalues(void **state) {
    (void)state;
    static const double scatters[] = {9, 9, 4.01, 4, 0.01};
    static const size_t shapes[][2] = {{6, 40}, {51, 51}, {100, 12}}; /* Dimension and rows. */
    for (size_t i = 0; i < UN_COUNT(shapes); i++) {
        un_pool pool = {0};
        size_t dimension = shapes[i][0], rows = shapes[i][1];
        un_subspaces s = make_subspaces(&pool, dimension, rows, dimension);
        size_t clouds = s.capacity - 1;
        for (size_t l = 0; l < clouds; l++)
            fill_cloud(&s, l, rows - l % 3, scatters, 5, pow(3, (double)l));
        un_find_l2_axes(&s, clouds);
        for (size_t l = 0; l < clouds; l++) {
            assert_int_equal(s.cloud[l].rank, 5);
            for (size_t a = 0; a < 5; a++) {
                const float *axis = s.cloud[l].axes + a * s.width;
                double share =
                    a < 2 ? hypot(along_wave(axis, 1, dimension), along_wave(axis, 2, dimension))
                          : fabs(along_wave(axis, a + 1, dimension));
                assert_near(share, 1, 1e-4);
                assert_near(s.cloud[l].scatter[a] / pow(9, (double)l), scatters[a], 1e-4);
            }
        }
        un_pool_free(&pool);
    }
}

enum { DIMENSION = 11, ROWS = 200, OUTLIERS = 6 };

/* Points spread along wave 1, but for a few that lie far out along wave 2. */
static void fill_with_outliers(un_subspaces *s) {
    const double *noise = test_noise((size_t)ROWS * DIMENSION, 1);
    s->cloud[0].count = ROWS;
    for (size_t r = 0; r < ROWS; r++) {
        double side = r % 2 ? 1 : -1, out = r % 4 < 2 ? 8 : -8;
        for (size_t j = 0; j < DIMENSION; j++)
            s->cloud[0].rows[r * s->width + j] =
                (float)(side * wave(1, j, DIMENSION) +
                        (r < OUTLIERS ? out * wave(2, j, DIMENSION) : 0) +
                        0.2 * noise[r * DIMENSION + j]);
    }
}

static void outliers_turn_the_l2_axis_but_not_the_l1_axis(void **state) {
    (void)state;
    un_pool pool = {0};
    un_subspaces s = make_subspaces(&pool, DIMENSION, ROWS, 2);
    const float *first = s.cloud[0].axes, *second = first + s.width;
    fill_with_outliers(&s);
    un_find_l2_axes(&s, 1);
    assert_at_most(fabs(along_wave(first, 1, DIMENSION)), 0.2);

    fill_with_outliers(&s);
    un_find_l1_axes(&s, 1);
    assert_int_equal(s.cloud[0].rank, 2);
    assert_at_least(fabs(along_wave(first, 1, DIMENSION)), 0.95);
    double overlap = 0;
    for (size_t j = 0; j < DIMENSION; j++) overlap += first[j] * second[j];
    assert_near(overlap, 0, 1e-5);
    un_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(l2_axes_are_exact_for_close_and_equal_eigenvalues),
        cmocka_unit_test(outliers_turn_the_l2_axis_but_not_the_l1_axis),
    };
    return run_on_each_isa(tests);
}
