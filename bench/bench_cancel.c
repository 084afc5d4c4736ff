/* The default canceller beside SpeexDSP's, on one thread: a minute of a talker under noise that has
 * come through a room of 125 ms. Speex gets a tail of 128 ms and its fastest frame size. */
#include <math.h>
#include <speex/speex_echo.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "demo/signals.h"
#include "numeric/score.h"
#include "timing.h"
#include "unnoise/canceller.h"
#include "unnoise/job.h"

enum { SECONDS = 60, ROUNDS = 5, CALL = 160, FULL_SCALE = 32768 };
static const double ROOM_SECONDS = 0.125, TAIL_SECONDS = 0.128, RMS = 0.05;

typedef struct {
    int rate;
    size_t count;
    double *wanted, *primary, *reference;
} scene;

typedef struct {
    const scene *scene;
    double *cleaned;
    int frame;                           /* For Speex, */
    short *primary, *reference, *output; /* which works on 16 bits. */
} contender;

static un_error err;

static scene make_scene(int rate) {
    scene s = {rate, (size_t)rate * SECONDS, NULL, NULL, NULL};
    size_t taps = (size_t)(ROOM_SECONDS * rate);
    double *room = bench_alloc(taps, sizeof(double));
    double **signals[] = {&s.wanted, &s.primary, &s.reference};
    for (size_t i = 0; i < UN_COUNT(signals); i++)
        *signals[i] = bench_alloc(s.count, sizeof(double));
    un_make_voice(s.wanted, s.count, rate, 1);
    un_make_pink(s.reference, s.count, 2);
    un_make_room(room, taps, rate, ROOM_SECONDS / 0.75, 3);
    bench_check(un_convolve(s.primary, s.reference, s.count, room, taps, &err), &err);
    for (size_t i = 0; i < UN_COUNT(signals); i++) un_scale_to_rms(*signals[i], s.count, RMS);
    for (size_t n = 0; n < s.count; n++) s.primary[n] += s.wanted[n];
    un_free(room);
    return s;
}

static void run_stream(void *context) {
    const contender *c = context;
    un_canceller_options options;
    un_canceller *canceller;
    un_canceller_defaults(&options, sizeof options);
    options.rate = c->scene->rate;
    bench_check(un_canceller_create(&canceller, &options, &err), &err);
    for (size_t at = 0; at < c->scene->count; at += CALL) {
        const double *reference = c->scene->reference + at;
        un_canceller_process_f64(canceller, c->scene->primary + at, &reference, c->cleaned + at,
                                 CALL);
    }
    size_t latency = un_canceller_latency(canceller), kept = c->scene->count - latency;
    memmove(c->cleaned, c->cleaned + latency, kept * sizeof(double));
    un_canceller_destroy(canceller);
}

static void run_file(void *context) {
    const contender *c = context;
    const double *signals[] = {c->scene->primary, c->scene->reference};
    un_task *task;
    un_source *sources[2];
    un_sink *sink;
    bench_check(un_task_create(&task, un_job_find("cancel"), &err), &err);
    for (int i = 0; i < 2; i++) {
        bench_check(
            un_array_source(&sources[i], signals[i], c->scene->count, 1, c->scene->rate, &err),
            &err);
        bench_check(un_task_add_input(task, sources[i], &err), &err);
    }
    bench_check(un_array_sink(&sink, &err), &err);
    bench_check(un_task_set_sink(task, "output", sink, &err), &err);
    bench_check(un_task_set(task, "threads", "1", &err), &err);
    bench_check(un_task_run(task, &err), &err);
    size_t frames;
    uint32_t channels;
    const double *cleaned = un_array_sink_samples(sink, &frames, &channels);
    memcpy(c->cleaned, cleaned, frames * sizeof *cleaned);
    un_task_destroy(task);
    sink->close(sink);
    for (int i = 0; i < 2; i++) sources[i]->close(sources[i]);
}

static void run_speex(void *context) {
    const contender *c = context;
    int rate = c->scene->rate;
    SpeexEchoState *speex = speex_echo_state_init(c->frame, (int)lround(TAIL_SECONDS * rate));
    speex_echo_ctl(speex, SPEEX_ECHO_SET_SAMPLING_RATE, &rate);
    for (size_t at = 0; at + (size_t)c->frame <= c->scene->count; at += (size_t)c->frame)
        speex_echo_cancellation(speex, c->primary + at, c->reference + at, c->output + at);
    speex_echo_state_destroy(speex);
}

static short *to_16_bits(const double *samples, size_t count) {
    short *out = bench_alloc(count, sizeof *out);
    for (size_t n = 0; n < count; n++)
        out[n] = (short)lrint(un_clamp(samples[n] * FULL_SCALE, -FULL_SCALE, FULL_SCALE - 1));
    return out;
}

/* Speex filters the wanted signal too, so it is scored against what it makes of that alone. */
static void speex_signals(contender c, double *wanted) {
    size_t count = c.scene->count;
    for (size_t n = 0; n < count; n++) c.cleaned[n] = c.output[n] / (double)FULL_SCALE;
    c.primary = to_16_bits(c.scene->wanted, count);
    c.reference = bench_alloc(count, sizeof(short));
    run_speex(&c);
    for (size_t n = 0; n < count; n++) wanted[n] = c.output[n] / (double)FULL_SCALE;
    un_free(c.primary), un_free(c.reference);
}

static void print_row(const char *name, const bench_entry *entry, const double *wanted,
                      double speex_seconds) {
    const contender *c = entry->context;
    size_t count = c->scene->count - (size_t)c->scene->rate / 10, half = count / 2;
    printf("| %d | %s | %.0f | %.2f | %.1f | %.1f |\n", c->scene->rate / 1000, name,
           SECONDS / entry->seconds, entry->seconds / speex_seconds,
           un_snr_db(wanted, c->cleaned, count),
           un_snr_db(wanted + half, c->cleaned + half, count - half));
}

static void compare_at(int rate) {
    enum { STREAM, WHOLE_FILE, SPEEX, FRAME_SIZES = 3, ENTRIES = SPEEX + FRAME_SIZES };
    scene s = make_scene(rate);
    short *primary = to_16_bits(s.primary, s.count), *reference = to_16_bits(s.reference, s.count);
    contender contenders[ENTRIES];
    bench_entry entries[ENTRIES];
    for (int i = 0; i < ENTRIES; i++) {
        int frame = i < SPEEX ? 0 : (rate / 125) << (i - SPEEX); /* 8, 16 and 32 ms. */
        contenders[i] = (contender){&s,        bench_alloc(s.count, sizeof(double)), frame, primary,
                                    reference, bench_alloc(s.count, sizeof(short))};
        entries[i] = (bench_entry){i == STREAM       ? run_stream
                                   : i == WHOLE_FILE ? run_file
                                                     : run_speex,
                                   &contenders[i], 0};
    }
    bench_race(entries, ENTRIES, ROUNDS);
    int best = SPEEX;
    for (int i = SPEEX; i < ENTRIES; i++)
        if (entries[i].seconds < entries[best].seconds) best = i;

    print_row("`cancel --stream`", &entries[STREAM], s.wanted, entries[best].seconds);
    print_row("`cancel`", &entries[WHOLE_FILE], s.wanted, entries[best].seconds);
    char name[64];
    snprintf(name, sizeof name, "SpeexDSP, frames of %d ms", 1000 * contenders[best].frame / rate);
    speex_signals(contenders[best], s.reference);
    print_row(name, &entries[best], s.reference, entries[best].seconds);

    for (int i = 0; i < ENTRIES; i++) un_free(contenders[i].cleaned), un_free(contenders[i].output);
    un_free(primary), un_free(reference);
    un_free(s.wanted), un_free(s.primary), un_free(s.reference);
}

int main(void) {
    puts("| kHz | Canceller | Times real time | Time over Speex's | SNR, dB | Last half, dB |\n"
         "|--:|---|--:|--:|--:|--:|");
    compare_at(16000);
    compare_at(48000);
    return 0;
}
