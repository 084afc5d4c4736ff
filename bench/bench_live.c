/* The streaming suppressor beside SpeexDSP's, the streaming dehummer, and the noise controller. */
#include <math.h>
#include <speex/speex_preprocess.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "demo/signals.h"
#include "timing.h"
#include "unnoise/anc.h"
#include "unnoise/dehum.h"
#include "unnoise/suppress.h"

enum { SECONDS = 10, ROUNDS = 5, BLOCK = 64, HARMONICS = 20, MODEL_TAPS = 64 };

typedef struct {
    size_t rate, count, speex_frame;
    float *samples, *out;
    int16_t *pcm, *pcm_out;
    un_suppressor *suppressor;
    un_dehummer *dehummer;
    un_anc *anc;
    size_t at; /* Of the block that is timed. */
} scene;

static scene make_scene(size_t rate, double hum) {
    scene s = {.rate = rate, .count = SECONDS * rate};
    double *voice = bench_alloc(s.count, sizeof *voice),
           *noise = bench_alloc(s.count, sizeof *noise);
    s.samples = bench_alloc(2 * s.count, sizeof(float)), s.out = s.samples + s.count;
    s.pcm = bench_alloc(2 * s.count, sizeof(int16_t)), s.pcm_out = s.pcm + s.count;
    un_make_voice(voice, s.count, (double)rate, 1);
    un_make_pink(noise, s.count, 1);
    for (size_t n = 0; n < s.count; n++) {
        double sample = voice[n] + 0.3 * noise[n];
        for (int k = 1; hum && k <= HARMONICS; k++)
            sample += hum * sin(2 * UN_PI * 50.02 * k * (double)n / (double)rate) / k;
        s.samples[n] = (float)(0.05 * sample), s.pcm[n] = (int16_t)(32767 * s.samples[n]);
    }
    un_free(voice), un_free(noise);
    return s;
}

static void suppress(void *context) {
    scene *s = context;
    un_suppressor_reset(s->suppressor);
    for (size_t n = 0; n < s->count; n += BLOCK)
        un_suppressor_process(s->suppressor, s->samples + n, s->out + n, BLOCK);
}

static void speex(void *context) {
    scene *s = context;
    SpeexPreprocessState *state = speex_preprocess_state_init((int)s->speex_frame, (int)s->rate);
    memcpy(s->pcm_out, s->pcm, s->count * sizeof *s->pcm);
    for (size_t n = 0; n + s->speex_frame <= s->count; n += s->speex_frame)
        speex_preprocess_run(state, s->pcm_out + n);
    speex_preprocess_state_destroy(state);
}

static void suppress_block(void *context) {
    scene *s = context;
    un_suppressor_process(s->suppressor, s->samples + s->at, s->out + s->at, BLOCK);
}

static void dehum_block(void *context) {
    scene *s = context;
    un_dehummer_process(s->dehummer, s->samples + s->at, s->out + s->at, BLOCK);
}

/* Times each block, keeps its least time over the rounds, and prints the mean and the worst. */
static void print_blocks(scene *s, void (*run)(void *)) {
    size_t blocks = s->count / BLOCK;
    double *least = bench_alloc(blocks, sizeof *least), sum = 0, worst = 0;
    for (int round = 0; round < ROUNDS; round++) {
        un_suppressor_reset(s->suppressor), un_dehummer_reset(s->dehummer);
        for (size_t b = 0; b < blocks; b++) {
            bench_entry entry = {run, s, 0};
            s->at = b * BLOCK;
            bench_race(&entry, 1, 1);
            if (round == 0 || entry.seconds < least[b]) least[b] = entry.seconds;
        }
    }
    for (size_t b = 0; b < blocks; b++) sum += least[b], worst = fmax(worst, least[b]);
    printf(" %.1f | %.0f |", 1e6 * sum / (double)blocks, 1e6 * worst);
    un_free(least);
}

static void for_rate(size_t rate, double hum, void (*print_row)(scene *)) {
    scene s = make_scene(rate, hum);
    un_error err;
    un_suppressor_options suppressor;
    un_dehummer_options dehummer;
    un_suppressor_defaults(&suppressor, sizeof suppressor);
    un_dehummer_defaults(&dehummer, sizeof dehummer);
    suppressor.rate = dehummer.rate = (double)rate, dehummer.is_audio = 1;
    bench_check(un_suppressor_create(&s.suppressor, &suppressor, &err), &err);
    bench_check(un_dehummer_create(&s.dehummer, &dehummer, &err), &err);
    print_row(&s);
    un_suppressor_destroy(s.suppressor), un_dehummer_destroy(s.dehummer);
    un_free(s.samples), un_free(s.pcm);
}

/* SpeexDSP gets the fastest of frames of 10, 16 and 20 ms. */
static void race_speex(scene *s) {
    scene peers[] = {*s, *s, *s};
    peers[0].speex_frame = s->rate / 100, peers[1].speex_frame = s->rate * 2 / 125;
    peers[2].speex_frame = s->rate / 50;
    bench_entry entries[] = {
        {suppress, s, 0}, {speex, &peers[0], 0}, {speex, &peers[1], 0}, {speex, &peers[2], 0}};
    bench_race(entries, UN_COUNT(entries), ROUNDS);
    double ours = entries[0].seconds, nanoseconds = 1e9 / (double)s->count;
    double theirs = fmin(entries[1].seconds, fmin(entries[2].seconds, entries[3].seconds));
    printf("| %zu | %.1f | %.1f | %.1f |\n", s->rate, ours * nanoseconds, theirs * nanoseconds,
           theirs / ours);
}

static void time_blocks(scene *s) {
    printf("| %zu | %.0f |", s->rate, 1e6 * BLOCK / (double)s->rate);
    print_blocks(s, suppress_block), print_blocks(s, dehum_block);
    printf("\n");
}

static void control(void *context) {
    scene *s = context;
    un_anc_reset(s->anc);
    for (size_t n = 1; n < s->rate; n++)
        un_anc_listen(s->anc, s->samples[n - 1] + un_anc_drive(s->anc, s->samples[n]));
}

static void time_control(scene *s) {
    static const double model[MODEL_TAPS] = {1};
    for (uint32_t taps = 32; taps <= 512; taps *= 4) {
        printf("| %u |", taps);
        for (uint32_t method = UN_ANC_KALMAN; method <= UN_ANC_NLMS; method++) {
            un_error err;
            un_anc_options options;
            un_anc_defaults(&options, sizeof options);
            options.method = method, options.taps = taps, options.model_taps = MODEL_TAPS;
            bench_check(un_anc_create(&s->anc, &options, &err), &err);
            bench_check(un_anc_set_model(s->anc, model, &err), &err);
            bench_entry entry = {control, s, 0};
            bench_race(&entry, 1, ROUNDS);
            printf(" %.0f |", 1e9 * entry.seconds / (double)s->rate);
            un_anc_destroy(s->anc);
        }
        printf("\n");
    }
}

int main(void) {
    static const size_t rates[] = {8000, 16000, 48000};
    puts("| Rate | un_suppressor, ns a sample | SpeexDSP | Times faster |\n|--:|--:|--:|--:|");
    for (size_t r = 0; r < UN_COUNT(rates); r++) for_rate(rates[r], 0, race_speex);
    puts(
        "\n| Rate | 64 samples last, us | un_suppressor, mean | worst | un_dehummer, mean | worst |"
        "\n|--:|--:|--:|--:|--:|--:|");
    for (size_t r = 0; r < UN_COUNT(rates); r++) for_rate(rates[r], 1, time_blocks);
    puts("\n| un_anc taps | Kalman, ns a sample | NLMS |\n|--:|--:|--:|");
    for_rate(rates[0], 0, time_control);
    return 0;
}
