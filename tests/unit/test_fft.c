#include <float.h>

#include "numeric/fft.h"
#include "support/check.h"

enum { LARGEST = 1 << 16, BINS_CHECKED = 96 };

typedef struct {
    size_t size;
    double *signal, *re, *im, *back;
} transform;

static void transform_f64(transform *t, un_fft *fft) {
    un_fft_forward_f64(fft, t->signal, t->re, t->im);
    t->im[0] += 1, t->im[t->size / 2] += 1; /* The inverse must ignore these. */
    un_fft_inverse_f64(fft, t->re, t->im, t->back);
    t->im[0] -= 1, t->im[t->size / 2] -= 1;
}

static void transform_f32(transform *t, un_fft *fft, un_pool *pool) {
    size_t bins = t->size / 2 + 1;
    float *signal = un_pool_take(pool, t->size, sizeof(float));
    float *re = un_pool_take(pool, bins, sizeof(float)), *im = un_pool_take(pool, bins, sizeof *im);
    for (size_t n = 0; n < t->size; n++) signal[n] = (float)t->signal[n];
    un_fft_forward_f32(fft, signal, re, im);
    un_fft_inverse_f32(fft, re, im, signal);
    for (size_t k = 0; k < bins; k++) t->re[k] = re[k], t->im[k] = im[k];
    for (size_t n = 0; n < t->size; n++) t->back[n] = signal[n];
}

static void check_bin(const transform *t, size_t k, double tolerance) {
    long double angle = -2 * acosl(-1) * k / t->size, step_re = cosl(angle), step_im = sinl(angle);
    long double re = 0, im = 0, root_re = 1, root_im = 0;
    for (size_t n = 0; n < t->size; n++) {
        re += t->signal[n] * root_re, im += t->signal[n] * root_im;
        long double turned = root_re * step_re - root_im * step_im;
        root_im = root_re * step_im + root_im * step_re, root_re = turned;
    }
    tolerance += 4 * LDBL_EPSILON * (double)t->size * sqrt((double)t->size); /* The oracle's own. */
    assert_near(t->re[k], re, tolerance);
    assert_near(t->im[k], im, tolerance);
}

static void check_size(transform *t, bool single) {
    void (*init)(un_fft *, un_arena *, size_t, un_isa) = single ? un_fft_init_f32 : un_fft_init_f64;
    un_pool pool = {0};
    un_fft fft;
    un_arena arena = {0};
    init(&fft, &arena, t->size, test_isa);
    arena = un_pool_arena(&pool, &arena);
    init(&fft, &arena, t->size, test_isa);
    if (single)
        transform_f32(t, &fft, &pool);
    else
        transform_f64(t, &fft);
    un_pool_free(&pool);

    double tolerance = 2 * log2((double)t->size) * (single ? FLT_EPSILON : DBL_EPSILON);
    size_t half = t->size / 2, stride = half / BINS_CHECKED | 1;
    for (size_t k = 0; k < half; k += stride) check_bin(t, k, tolerance * sqrt((double)t->size));
    check_bin(t, half, tolerance * sqrt((double)t->size));
    for (size_t n = 0; n < t->size; n++) assert_near(t->back[n], t->signal[n], tolerance);
}

static void matches_the_direct_transform_and_inverts_it(void **state) {
    (void)state;
    transform t = {0, test_noise(LARGEST, 1), test_array(LARGEST, sizeof(double)),
                   test_array(LARGEST, sizeof(double)), test_array(LARGEST, sizeof(double))};
    for (t.size = 8; t.size <= LARGEST; t.size += t.size < 4096 ? 8 : 3 * t.size) {
        if (!un_fft_size_is_valid(t.size)) continue;
        check_size(&t, true);
        check_size(&t, false);
    }
}

static void rounds_up_to_a_fast_size(void **state) {
    (void)state;
    assert_int_equal(un_fft_size_at_least(0), 32);
    assert_int_equal(un_fft_size_at_least(1024), 1024);
    assert_int_equal(un_fft_size_at_least(1411), 1440);
    assert_false(un_fft_size_is_valid(56));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_direct_transform_and_inverts_it),
        cmocka_unit_test(rounds_up_to_a_fast_size),
    };
    return run_on_each_isa(tests);
}
