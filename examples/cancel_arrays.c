/* Runs the job "cancel" on two arrays, as the command does on two files.
 *
 *     cc cancel_arrays.c $(pkg-config --cflags --libs unnoise) -lm */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <unnoise/unnoise.h>

enum { RATE = 8000, FRAMES = 5 * RATE, DELAY = 40 };

static double wanted[FRAMES], primary[FRAMES], reference[FRAMES];

/* Quiet beeps under loud noise, which reaches the reference first. */
static void record(void) {
    for (size_t n = 0; n < FRAMES; n++) {
        reference[n] = rand() / (double)RAND_MAX - 0.5;
        wanted[n] = n / (RATE / 4) % 2 ? 0.05 * sin(0.3 * (double)n) : 0;
        primary[n] = wanted[n] + (n < DELAY ? 0 : 0.8 * reference[n - DELAY]);
    }
}

static double snr_db(const double *samples) {
    double signal = 0, noise = 0;
    for (size_t n = 0; n < FRAMES; n++) {
        signal += wanted[n] * wanted[n];
        noise += (samples[n] - wanted[n]) * (samples[n] - wanted[n]);
    }
    return 10 * log10(signal / noise);
}

int main(void) {
    record();
    un_error err;
    un_task *task = NULL;
    un_source *inputs[2] = {NULL, NULL};
    un_sink *sink = NULL;
    /* UN_OK is 0, so the first failure ends the chain. */
    bool failed =
        un_array_source(&inputs[0], primary, FRAMES, 1, RATE, &err) ||
        un_array_source(&inputs[1], reference, FRAMES, 1, RATE, &err) ||
        un_array_sink(&sink, &err) || un_task_create(&task, un_job_find("cancel"), &err) ||
        un_task_add_input(task, inputs[0], &err) || un_task_add_input(task, inputs[1], &err) ||
        un_task_set_sink(task, "output", sink, &err) || un_task_run(task, &err);
    double snr = NAN;
    if (failed) {
        fprintf(stderr, "%s\n", err.text);
    } else {
        size_t frames;
        uint32_t channels;
        snr = snr_db(un_array_sink_samples(sink, &frames, &channels));
        printf("%s\nSNR: %.1f dB before, %.1f dB after.\n", un_task_verdict(task), snr_db(primary),
               snr);
    }
    un_task_destroy(task);
    if (sink) sink->close(sink);
    for (size_t i = 0; i < 2; i++)
        if (inputs[i]) inputs[i]->close(inputs[i]);
    return snr > 20 ? EXIT_SUCCESS : EXIT_FAILURE;
}
