#include "numeric/stft.h"
#include "support/check.h"

enum { SIZE = 96, BINS = SIZE / 2 + 1, LONGEST = 500 };

static un_stft make(size_t hop, un_stft_window window) {
    un_stft stft;
    un_arena arena = {0};
    un_stft_init(&stft, &arena, SIZE, hop, window, test_isa);
    arena = un_arena_on(test_array(un_arena_bytes(&arena), 1));
    un_stft_init(&stft, &arena, SIZE, hop, window, test_isa);
    return stft;
}

static void a_frame_is_the_windowed_fourier_sum(void **state) {
    (void)state;
    enum { HOP = 24, FRAME = 7, GAP = 150 };
    un_stft stft = make(HOP, UN_STFT_HANN);
    double *x = test_noise(LONGEST, 1);
    x[GAP] = NAN;
    float re[BINS], im[BINS];
    un_stft_read(&stft, x, LONGEST, 1, 2, FRAME, re, im);
    for (int k = 0; k < BINS; k++) {
        double sum_re = 0, sum_im = 0;
        for (int n = 0, at = (FRAME + 1) * HOP - SIZE; n < SIZE; n++, at++) {
            double sample = at == GAP ? 0 : 2 * (x[at] - 1) * un_square(sin(UN_PI * n / SIZE));
            sum_re += sample * cos(2 * UN_PI * k * n / SIZE);
            sum_im -= sample * sin(2 * UN_PI * k * n / SIZE);
        }
        assert_near(re[k], sum_re, 1e-4);
        assert_near(im[k], sum_im, 1e-4);
    }
}

static void check_round_trip(un_stft stft, size_t length) {
    double *x = test_noise(length, 2), *sum = test_array(length, sizeof *sum);
    float re[BINS], im[BINS];
    for (size_t t = 0; t < un_stft_frames(&stft, length); t++) {
        un_stft_read(&stft, x, length, 0, 4, t, re, im);
        un_stft_add(&stft, re, im, t, 0.25, sum, length);
    }
    for (size_t n = 0; n < length; n++) assert_near(sum[n], x[n], 1e-5);
}

static void synthesis_undoes_analysis(void **state) {
    (void)state;
    const size_t hops[] = {12, 24, 37, 48}, lengths[] = {1, 23, 96, LONGEST};
    for (size_t h = 0; h < UN_COUNT(hops); h++) {
        for (size_t l = 0; l < UN_COUNT(lengths); l++) {
            check_round_trip(make(hops[h], UN_STFT_HANN), lengths[l]);
            check_round_trip(make(hops[h], UN_STFT_ROOT_HANN), lengths[l]);
            check_round_trip(make(hops[h], UN_STFT_KAISER), lengths[l]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_the_windowed_fourier_sum),
        cmocka_unit_test(synthesis_undoes_analysis),
    };
    return run_on_each_isa(tests);
}
