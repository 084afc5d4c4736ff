/* A report's taps pass everything on, and what they keep does not depend on how it was read. */
#include "report/tap.h"
#include "support/check.h"

enum { FRAMES = 50001, RATE = 100 };

static un_watch *watch_of(un_pool *pool, size_t channel) {
    bool *wanted = test_array(channel + 1, sizeof *wanted);
    wanted[channel] = true;
    un_watch *watch = test_array(1, sizeof *watch);
    *watch = (un_watch){.pool = pool, .wanted = wanted, .rate = RATE};
    return watch;
}

static void read_in_pieces(un_source *source, size_t piece, size_t most) {
    double *row = test_array(piece, sizeof *row);
    for (size_t got = piece, done = 0; got == piece && done < most; done += got)
        assert_ok(source->read(source, &row, piece, &got, &test_error));
}

static const un_trace *trace_of(un_pool *pool, const double *samples, size_t piece,
                                size_t before_rewind) {
    un_source *real;
    assert_ok(un_array_source(&real, samples, FRAMES, 1, RATE, &test_error));
    un_watch *watch = watch_of(pool, 0);
    un_source *tap = un_tap_source(real, watch);
    read_in_pieces(tap, 777, before_rewind);
    assert_ok(tap->rewind(tap, &test_error));
    read_in_pieces(tap, piece, SIZE_MAX);
    un_watch_finish(watch);
    real->close(real);
    return watch->traces[0];
}

static void pieces_and_rewinds_change_nothing(void **state) {
    (void)state;
    static const size_t cases[][2] = {{1, 0}, {4096, 20000}, {60000, SIZE_MAX}};
    un_pool pool = {0};
    const double *samples = test_noise(FRAMES, 1);
    const un_trace *whole = trace_of(&pool, samples, FRAMES, 0);
    assert_int_equal(whole->length, FRAMES);
    for (size_t i = 0; i < UN_COUNT(cases); i++) {
        const un_trace *other = trace_of(&pool, samples, cases[i][0], cases[i][1]);
        assert_true(un_traces_are_in_step(whole, other));
        assert_memory_equal(whole->columns, other->columns, sizeof whole->columns);
        assert_memory_equal(whole->spectrogram.power, other->spectrogram.power,
                            whole->spectrogram.columns * whole->spectrogram.bins * sizeof(double));
    }
    un_pool_free(&pool);
}

static void columns_hold_the_extremes_around_gaps(void **state) {
    (void)state;
    un_pool pool = {0};
    double *samples = test_noise(FRAMES, 2);
    for (size_t n = 0; n < FRAMES; n += 97) samples[n] = n % 2 ? INFINITY : NAN;
    const un_trace *trace = trace_of(&pool, samples, 1000, 0);
    for (size_t c = 0, span = (size_t)trace->span; c < un_trace_columns(trace); c++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t n = c * span; n < un_min(FRAMES, (c + 1) * span); n++)
            if (isfinite(samples[n])) low = fmin(low, samples[n]), high = fmax(high, samples[n]);
        assert_near(trace->columns[c].range[0], low, 0);
        assert_near(trace->columns[c].range[1], high, 0);
    }
    un_pool_free(&pool);
}

static un_source *seen_like;

static un_status note_like(un_sink *sink, const un_layout *layout, un_source *like, un_error *err) {
    (void)sink, (void)layout, (void)err;
    seen_like = like;
    return UN_OK;
}

static un_status drop(un_sink *sink, const double *const *rows, size_t frames, un_error *err) {
    (void)sink, (void)rows, (void)frames, (void)err;
    return UN_OK;
}

static void a_sink_sees_the_real_source_and_a_fast_channel_is_kept_whole(void **state) {
    (void)state;
    static const un_channel channels[] = {{.per_frame = 1, .origin = 0},
                                          {.per_frame = 4, .origin = 1}};
    un_source real = {.layout = {.rate = RATE, .frames = -1, .channels = 2, .channel = channels}};
    un_sink sink = {.begin = note_like, .write = drop};
    un_pool pool = {0};
    un_watch *watch = watch_of(&pool, 1);
    un_sink *tap = un_tap_sink(&sink, watch);
    assert_ok(tap->begin(tap, &real.layout, un_tap_source(&real, watch_of(&pool, 1)), &test_error));
    assert_ptr_equal(seen_like, &real);

    const double *rows[] = {test_noise(100, 3), test_noise(400, 4)};
    assert_ok(tap->write(tap, rows, 100, &test_error));
    un_watch_finish(watch);
    assert_near(watch->traces[0]->rate, 4 * RATE, 0);
    assert_int_equal(watch->traces[0]->excerpt_length, 400);
    assert_memory_equal(watch->traces[0]->excerpt, rows[1], 400 * sizeof(double));
    un_pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_and_rewinds_change_nothing),
        cmocka_unit_test(columns_hold_the_extremes_around_gaps),
        cmocka_unit_test(a_sink_sees_the_real_source_and_a_fast_channel_is_kept_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
