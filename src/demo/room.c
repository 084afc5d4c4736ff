/* The main job: a talker under noise in a room, and a second microphone at the noise. */
#include "base/common.h"
#include "demo/demo.h"
#include "demo/signals.h"

static const double ECHO_SECONDS = 0.2;

un_status un_demo_room(un_demo *demo, un_error *err) {
    double **rows = un_demo_rows(demo, 3);
    if (!rows) return UN_OUT_OF_MEMORY(err);
    double *talker = demo->signal, *reference = rows[0], *room = rows[1], *primary = rows[2];
    size_t taps = un_room_length(demo->rate, ECHO_SECONDS);
    un_make_pink(reference, demo->count, demo->seed);
    un_scale_to_rms(reference, demo->count, UN_DEMO_LEVEL);
    un_make_room(room, taps, demo->rate, ECHO_SECONDS, demo->seed);
    UN_TRY(un_convolve(primary, reference, demo->count, room, taps, err));
    un_scale_to_rms(primary, demo->count, UN_DEMO_LEVEL);
    un_demo_mix(demo, primary, talker, 1, primary);

    const un_trial *textbook, *ours;
    un_trial plan = {.job = "cancel",
                     .sources = {un_demo_mono(demo, primary), un_demo_mono(demo, reference)},
                     .settings = {{"method", "nlms"}}};
    UN_TRY(un_demo_try(demo, &plan, &textbook, err));
    plan.settings[0].name = NULL;
    plan.reported = true;
    UN_TRY(un_demo_try(demo, &plan, &ours, err));

    un_verdict *verdict = &demo->task->verdict;
    double before = un_demo_snr_db(demo, primary, 0);
    double after = un_demo_snr_db(demo, ours->output, 0);
    un_say(verdict, "A talker under noise in a room: SNR %.1f dB before, %.1f dB after.", before,
           after);
    un_say(verdict, "One microphone hears the talker and the noise with its echoes, a second the "
                    "noise alone.");
    un_fact(verdict, "snr_before_db", cJSON_CreateNumber(before));
    un_fact(verdict, "snr_after_db", cJSON_CreateNumber(after));
    un_demo_row(demo, "method\tSNR (dB)");
    un_demo_row(demo, "none\t%.1f", before);
    un_demo_row(demo, "cancel --method nlms\t%.1f", un_demo_snr_db(demo, textbook->output, 0));
    un_demo_row(demo, "cancel\t%.1f", after);
    un_demo_table(demo, "Neither method is tuned");

    const un_demo_sound sounds[] = {{"noisy", "Talker and noise", primary},
                                    {"cleaned", "Cleaned", ours->output},
                                    {"clean", "The talker alone", talker},
                                    {"reference", "The second microphone", reference}};
    un_demo_play(demo, sounds, UN_COUNT(sounds));
    un_demo_show(demo, ours, "The report of cancel", true);
    return UN_OK;
}
