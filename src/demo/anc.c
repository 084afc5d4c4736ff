/* Active control: a loudspeaker in a duct cancels an engine's noise at a microphone. */
#include <math.h>

#include "base/common.h"
#include "base/random.h"
#include "demo/demo.h"
#include "demo/signals.h"
#include "numeric/level.h"

/* A path is a delay, then echoes that die away. The loudspeaker is nearer than the engine. */
enum { ENGINE_DELAY = 40, ENGINE_TAPS = 136, SPEAKER_DELAY = 10, SPEAKER_TAPS = 42 };
static const double ECHO_DECAY = 5, MODEL_ERROR = 0.1;

typedef struct {
    double engine[ENGINE_TAPS], speaker[SPEAKER_TAPS];
    double rough[SPEAKER_TAPS], reversed[SPEAKER_TAPS]; /* Wrong models of the speaker's path. */
} duct;

static void make_path(double *path, size_t taps, size_t delay, un_random *random) {
    for (size_t n = 0; n < taps; n++) {
        double age = ((double)n - (double)delay) / (double)(taps - delay);
        path[n] = n < delay ? 0 : un_random_normal(random) * exp(-ECHO_DECAY * age);
    }
    un_scale_to_rms(path, taps, 1 / sqrt((double)taps));
}

static void make_duct(duct *d, uint64_t seed) {
    un_random random = un_random_seeded(seed, UN_DRAW_ROOM);
    make_path(d->engine, ENGINE_TAPS, ENGINE_DELAY, &random);
    make_path(d->speaker, SPEAKER_TAPS, SPEAKER_DELAY, &random);
    make_path(d->rough, SPEAKER_TAPS, SPEAKER_DELAY, &random);
    for (size_t n = 0; n < SPEAKER_TAPS; n++) {
        d->rough[n] = d->speaker[n] + MODEL_ERROR * d->rough[n];
        d->reversed[n] = -d->speaker[n];
    }
}

static double quieter_db(const double *heard, const double *residual, size_t from, size_t to) {
    double before = un_measure_level(heard + from, to - from, un_isa_best()).deviation;
    double after = un_measure_level(residual + from, to - from, un_isa_best()).deviation;
    return round(200 * log10(before / after)) / 10 + 0.0;
}

un_status un_demo_anc(un_demo *demo, un_error *err) {
    enum { TEXTBOOK, OURS, ROUGH, REVERSED, TRIALS };
    static const char *const names[TRIALS] = {"filtered-x NLMS", "default",
                                              "default, model 10% off", "default, model reversed"};
    duct d;
    make_duct(&d, demo->seed);
    double **rows = un_demo_rows(demo, 1), late[TRIALS];
    if (!rows) return UN_OUT_OF_MEMORY(err);
    double *heard = rows[0];
    UN_TRY(un_convolve(heard, demo->signal, demo->count, d.engine, ENGINE_TAPS, err));

    const double *models[TRIALS] = {d.speaker, d.speaker, d.rough, d.reversed};
    const un_trial *trials[TRIALS];
    size_t second = (size_t)demo->rate;
    un_demo_row(demo, "method\t0.25 to 0.5 s\tlast 2 s");
    for (size_t i = 0; i < TRIALS; i++) {
        un_trial plan = {.job = "anc",
                         .sources = {un_demo_mono(demo, demo->signal),
                                     {d.engine, ENGINE_TAPS, 1, "primary-path"},
                                     {d.speaker, SPEAKER_TAPS, 1, "secondary-path"},
                                     {models[i], SPEAKER_TAPS, 1, "secondary-model"}},
                         .settings = {{"microphone-noise", "-40"}},
                         .reported = i == OURS};
        if (i == TEXTBOOK) un_trial_set(&plan, "method", "nlms");
        UN_TRY(un_demo_try(demo, &plan, &trials[i], err));
        late[i] = quieter_db(heard, trials[i]->output, demo->count - 2 * second, demo->count);
        un_demo_row(demo, "%s\t%.1f\t%.1f", names[i],
                    quieter_db(heard, trials[i]->output, second / 4, second / 2), late[i]);
    }
    un_demo_table(demo, "How much quieter (dB)");

    un_say(&demo->task->verdict,
           "Noise in a duct: %.1f dB quieter with the default, %.1f dB with filtered-x NLMS.",
           late[OURS], late[TEXTBOOK]);
    un_say(&demo->task->verdict,
           "The last two rows give the controller a wrong model of the loudspeaker's path.");
    const un_demo_sound sounds[] = {{"noisy", "Control off", heard},
                                    {"nlms", "Filtered-x NLMS", trials[TEXTBOOK]->output},
                                    {"cleaned", "The default", trials[OURS]->output}};
    un_demo_play(demo, sounds, UN_COUNT(sounds));
    un_demo_show(demo, trials[OURS], "The report of anc", true);
    return UN_OK;
}
