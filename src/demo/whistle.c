/* No reference: a wavering tone and a little hiss over speech. */
#include <math.h>

#include "base/common.h"
#include "demo/demo.h"
#include "demo/signals.h"

static const double WHISTLE_HZ = 1100, WAVER_HZ = 0.5, WAVER_SECONDS = 7;
static const double HISS_DB = -15; /* Against the speech. The whistle is as strong as the speech. */

static void spoil(const un_demo *demo, double *noisy) {
    un_make_pink(noisy, demo->count, demo->seed);
    un_demo_mix(demo, noisy, demo->signal, UN_DEMO_LEVEL * pow(10, HISS_DB / 20), noisy);
    double phase = 0;
    for (size_t n = 0; n < demo->count; n++) {
        double hz =
            WHISTLE_HZ + WAVER_HZ * sin(2 * UN_PI * (double)n / (WAVER_SECONDS * demo->rate));
        phase += 2 * UN_PI * hz / demo->rate;
        noisy[n] += sqrt(2) * UN_DEMO_LEVEL * sin(phase);
    }
}

un_status un_demo_whistle(un_demo *demo, un_error *err) {
    enum { SHORT_DELAY, ENHANCED, DEHUMMED, SUPPRESSED, TRIALS };
    static const char *const names[TRIALS] = {"line enhancer, delay 1", "enhance", "dehum",
                                              "dehum + suppress"};
    double **rows = un_demo_rows(demo, 1);
    if (!rows) return UN_OUT_OF_MEMORY(err);
    double *noisy = rows[0], snr_db[TRIALS];
    spoil(demo, noisy);
    const un_trial plans[TRIALS] = {
        {"enhance",
         .settings = {{"keep", "broadband"}, {"delay", "1"}, {"taps", "32"}, {"step", "0.1"}}},
        {"enhance", .settings = {{"keep", "broadband"}}},
        {"dehum", .reported = true},
        {.job = "suppress"}};
    const un_trial *trials[TRIALS];
    un_demo_row(demo, "method\tSNR (dB)");
    un_demo_row(demo, "none\t%.1f", un_demo_snr_db(demo, noisy, 0));
    for (size_t i = 0; i < TRIALS; i++) {
        un_trial plan = plans[i];
        plan.sources[0] = un_demo_mono(demo, i == SUPPRESSED ? trials[DEHUMMED]->output : noisy);
        UN_TRY(un_demo_try(demo, &plan, &trials[i], err));
        snr_db[i] = un_demo_snr_db(demo, trials[i]->output, 0);
        un_demo_row(demo, "%s\t%.1f", names[i], snr_db[i]);
    }
    un_demo_table(demo, "A whistle and hiss over speech");

    un_say(&demo->task->verdict,
           "A whistle over speech: the line enhancer reaches %.1f dB, and dehum "
           "with suppress %.1f dB.",
           snr_db[ENHANCED], snr_db[SUPPRESSED]);
    un_say(&demo->task->verdict,
           "The hiss is %g dB below the speech, so taking the whistle alone gives that "
           "much at best.",
           -HISS_DB);
    const un_demo_sound sounds[] = {
        {"noisy", "Speech, whistle and hiss", noisy},
        {"enhance", "After enhance", trials[ENHANCED]->output},
        {"dehum", "After dehum", trials[DEHUMMED]->output},
        {"cleaned", "After dehum and suppress", trials[SUPPRESSED]->output},
        {"clean", "The speech alone", demo->signal}};
    un_demo_play(demo, sounds, UN_COUNT(sounds));
    un_demo_show(demo, trials[DEHUMMED], "The report of dehum", true);
    return UN_OK;
}
