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

typedef struct {
    size_t count, bin[2 * BINS_CHECKED + 2];
    long double re[2 * BINS_CHECKED + 2], im[2 * BINS_CHECKED + 2];
} direct_bins;

/* The Fourier sum, folded about its middle, since long double is slow where software computes it.
 */
static void transform_directly(const transform *t, direct_bins *direct) {
    static long double cosine[LARGEST], sine[LARGEST], even[LARGEST / 2], odd[LARGEST / 2];
    size_t size = t->size, half = size / 2, stride = half / BINS_CHECKED | 1;
    long double step = 2 * acosl(-1) / size;
    for (size_t n = 0; n < half; n++) {
        cosine[n] = cosl(step * n), cosine[half + n] = -cosine[n];
        sine[n] = sinl(step * n), sine[half + n] = -sine[n];
        long double mirrored = n ? t->signal[size - n] : 0;
        even[n] = t->signal[n] + mirrored, odd[n] = t->signal[n] - mirrored;
    }
    direct->count = (half + stride - 1) / stride + 1;
    for (size_t i = 0; i < direct->count; i++) {
        size_t k = direct->bin[i] = un_min(i * stride, half);
        long double re = t->signal[half] * cosine[k * half % size], im = 0;
        for (size_t n = 0; n < half; n++)
            re += even[n] * cosine[k * n % size], im -= odd[n] * sine[k * n % size];
        direct->re[i] = re, direct->im[i] = im;
    }
}

static void check_size(transform *t, const direct_bins *direct, bool single) {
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
    for (size_t i = 0; i < direct->count; i++) {
        assert_near(t->re[direct->bin[i]], direct->re[i], tolerance * sqrt((double)t->size));
        assert_near(t->im[direct->bin[i]], direct->im[i], tolerance * sqrt((double)t->size));
    }
    for (size_t n = 0; n < t->size; n++) assert_near(t->back[n], t->signal[n], tolerance);
}

static void matches_the_direct_transform_and_inverts_it(void **state) {
    (void)state;
    transform t = {0, test_noise(LARGEST, 1), test_array(LARGEST, sizeof(double)),
                   test_array(LARGEST, sizeof(double)), test_array(LARGEST, sizeof(double))};
    for (t.size = 8; t.size <= LARGEST; t.size += t.size < 4096 ? 8 : 3 * t.size) {
        if (!un_fft_size_is_valid(t.size)) continue;
        direct_bins direct;
        transform_directly(&t, &direct);
        check_size(&t, &direct, true);
        check_size(&t, &direct, false);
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
