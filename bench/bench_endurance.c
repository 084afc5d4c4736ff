/* Whether quality and memory hold over a day's stream, and over a long file with a drifting clock.
 * The signals are made and scored as they pass, so that none lies in memory or on disk. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"
#include "base/memory.h"
#include "demo/signals.h"
#include "timing.h"
#include "unnoise/job.h"

/* The voice and the noise repeat themselves, but not together. */
enum { VOICE_SECONDS = 61, NOISE_SECONDS = 97, PARTS = 12, SINC_REACH = 16, SINC_PHASES = 1024 };
static const double BANDWIDTH = 0.7, ROOM_T60 = 0.15;

typedef enum { ECHO, HUM, HISS } spoiler;

typedef struct {
    const char *title, *job;
    spoiler spoiler;
    bool stream;
    size_t rate, hours;
    double ppm;
} plan;

typedef struct {
    un_source source;
    un_sink sink;
    const plan *plan;
    double *voice, *noise, *echo;
    double sinc[SINC_PHASES][2 * SINC_REACH];
    size_t voice_length, noise_length, read, written;
    double energy[PARTS], error[PARTS], first_part_mib;
} scene;

static double peak_mib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static double windowed_sinc(double t, double bandwidth) {
    double window = un_square(un_square(cos(UN_PI / 2 * t / SINC_REACH)));
    return window * (t == 0 ? bandwidth : sin(UN_PI * bandwidth * t) / (UN_PI * t));
}

/* Filters a period in place. It has `margin` samples on each side, which are made to repeat it. */
static void filter_period(double *period, size_t length, size_t margin, const double *path,
                          size_t taps) {
    un_error err;
    memcpy(period - margin, period + length - margin, margin * sizeof *period);
    double *out = bench_alloc(margin + length, sizeof *out);
    bench_check(un_convolve(out, period - margin, margin + length, path, taps, &err), &err);
    for (size_t n = 0; n < length + 2 * margin; n++)
        (period - margin)[n] = out[margin + (n + length - margin) % length];
    un_free(out);
}

static void make_signals(scene *s) {
    double rate = (double)s->plan->rate, lowpass[2 * SINC_REACH];
    size_t length = s->noise_length = NOISE_SECONDS * s->plan->rate,
           taps = un_room_length(rate, ROOM_T60);
    s->voice = bench_alloc(s->voice_length = VOICE_SECONDS * s->plan->rate, sizeof(double));
    un_make_voice(s->voice, s->voice_length, rate, 1);
    size_t margin = taps + 2 * SINC_REACH;
    double *room = bench_alloc(taps, sizeof *room);
    s->noise = (double *)bench_alloc(length + 2 * margin, sizeof(double)) + margin;
    s->echo = (double *)bench_alloc(length + 2 * margin, sizeof(double)) + margin;
    un_make_pink(s->noise, length, 2);
    un_make_room(room, taps, rate, ROOM_T60, 3);
    for (int k = 0; k < 2 * SINC_REACH; k++) {
        lowpass[k] = windowed_sinc(k - SINC_REACH, BANDWIDTH);
        for (int p = 0; p < SINC_PHASES; p++)
            s->sinc[p][k] = windowed_sinc(k - SINC_REACH + (double)p / SINC_PHASES, 1);
    }
    filter_period(s->noise, length, margin, lowpass, UN_COUNT(lowpass));
    filter_period(memcpy(s->echo, s->noise, length * sizeof(double)), length, margin, room, taps);
    un_free(room);
}

static double spoiler_at(const scene *s, size_t n) {
    if (s->plan->spoiler == HISS) return 0.3 * s->noise[n % s->noise_length];
    if (s->plan->spoiler == HUM) {
        double t = (double)n / (double)s->plan->rate, turns = 50 * t + 0.3 * sin(t / 9);
        double wave = sin(2 * UN_PI * (turns - floor(turns)));
        return wave * wave * wave;
    }
    size_t lag = (size_t)(1e-6 * s->plan->ppm * SINC_PHASES * (double)n);
    const double *echo = s->echo + (n - lag / SINC_PHASES) % s->noise_length - SINC_REACH;
    double sum = 0;
    for (int k = 0; k < 2 * SINC_REACH; k++) sum += s->sinc[lag % SINC_PHASES][k] * echo[k];
    return sum;
}

static un_status read_scene(un_source *source, double *const *rows, size_t frames, size_t *got,
                            un_error *err) {
    (void)err;
    scene *s = (scene *)source;
    *got = un_min(frames, (size_t)source->layout.frames - s->read);
    for (size_t i = 0; i < *got; i++, s->read++) {
        rows[0][i] = s->voice[s->read % s->voice_length] + spoiler_at(s, s->read);
        if (s->plan->spoiler == ECHO) rows[1][i] = s->noise[s->read % s->noise_length];
    }
    return UN_OK;
}

static un_status rewind_scene(un_source *source, un_error *err) {
    (void)err;
    ((scene *)source)->read = 0;
    return UN_OK;
}

static un_status begin(un_sink *sink, const un_layout *layout, un_source *like, un_error *err) {
    (void)sink, (void)layout, (void)like, (void)err;
    return UN_OK;
}

static un_status score(un_sink *sink, const double *const *rows, size_t frames, un_error *err) {
    (void)err;
    scene *s = (scene *)((char *)sink - offsetof(scene, sink));
    size_t part = s->written * PARTS / (size_t)s->source.layout.frames;
    for (size_t i = 0; i < frames; i++, s->written++) {
        double voice = s->voice[s->written % s->voice_length];
        s->energy[part] += voice * voice, s->error[part] += un_square(rows[0][i] - voice);
    }
    if (part == 0) s->first_part_mib = peak_mib();
    return UN_OK;
}

static un_status finish(un_sink *sink, un_error *err) { return begin(sink, NULL, NULL, err); }

static void print_row(const scene *s) {
    double snr[PARTS], least = INFINITY;
    for (int p = 0; p < PARTS; p++)
        least = fmin(least, snr[p] = 10 * log10(s->energy[p] / s->error[p]));
    printf("| %s | %zu h at %zu kHz | %.1f | %.1f | %.1f | %.0f | %.0f |\n", s->plan->title,
           s->plan->hours, s->plan->rate / 1000, snr[0], least, snr[PARTS - 1], s->first_part_mib,
           peak_mib());
}

static void run(const plan *p) {
    static const un_channel channels[] = {{.per_frame = 1}, {.per_frame = 1}};
    static scene s;
    s.plan = p;
    s.source = (un_source){.name = "the scene", .read = read_scene, .rewind = rewind_scene};
    s.source.layout = (un_layout){.rate = (double)p->rate,
                                  .frames = (int64_t)(3600 * p->hours * p->rate),
                                  .channels = p->spoiler == ECHO ? 2 : 1,
                                  .channel = channels,
                                  .bits = 64,
                                  .is_float = true,
                                  .is_audio = true};
    s.sink = (un_sink){.name = "the score", .begin = begin, .write = score, .finish = finish};
    make_signals(&s);
    un_error err;
    un_task *task;
    bench_check(un_task_create(&task, un_job_find(p->job), &err), &err);
    bench_check(un_task_add_input(task, &s.source, &err), &err);
    bench_check(un_task_set_sink(task, "output", &s.sink, &err), &err);
    bench_check(un_task_set(task, "stream", p->stream ? "true" : "false", &err), &err);
    if (p->spoiler == ECHO) bench_check(un_task_set(task, "reference-channel", "2", &err), &err);
    bench_check(un_task_run(task, &err), &err);
    print_row(&s);
}

/* Each has a process of its own, since that is what the peak of memory is known for. */
int main(void) {
    static const plan plans[] = {{"`cancel --stream`, 2 ppm", "cancel", ECHO, true, 8000, 24, 2},
                                 {"`dehum --stream`", "dehum", HUM, true, 8000, 24, 0},
                                 {"`suppress --stream`", "suppress", HISS, true, 8000, 24, 0},
                                 {"`cancel`, 100 ppm", "cancel", ECHO, false, 48000, 2, 100}};
    puts("| Job | Length | SNR, dB: first twelfth | Worst | Last | MiB after the first | At the "
         "end |\n"
         "|---|---|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < UN_COUNT(plans); i++) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0) return run(&plans[i]), 0;
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) return 1;
    }
    return 0;
}
