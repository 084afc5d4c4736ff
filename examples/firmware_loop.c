/* Takes mains hum out of a sensor a sample at a time, in static memory, as firmware would. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <unnoise/filter.h>

enum { RATE = 500, SECONDS = 20 };

static unsigned char memory[4096]; /* un_filter_bytes tells how much the options need. */
static un_filter *filter;

static un_status set_up(un_error *err) {
    un_filter_options options;
    un_filter_defaults(&options, sizeof options);
    options.taps = 8;
    options.step = 0.02;
    options.one_by_one = 1;
    return un_filter_init(&filter, memory, sizeof memory, &options, err);
}

/* The converter's interrupt: no heap, no lock and no delay. */
static float on_sample(float sensor, float mains) {
    return un_filter_sample_f32(filter, sensor, &mains);
}

static float wave(double hertz, double phase, int n) {
    return (float)sin(2 * acos(-1) * hertz * n / RATE + phase);
}

int main(void) {
    un_error err;
    if (set_up(&err) != UN_OK) {
        fprintf(stderr, "%s\n", err.text);
        return EXIT_FAILURE;
    }
    double before = 0, after = 0;
    for (int n = 0; n < SECONDS * RATE; n++) {
        float pulse = 0.2F * wave(1.2, 0, n), hum = 0.7F * wave(50, 1, n);
        float left = on_sample(pulse + hum, wave(50, 0, n)) - pulse;
        if (n < SECONDS * RATE / 2) continue;
        before += hum * hum;
        after += left * left;
    }
    double removed_db = 10 * log10(before / after);
    printf("The hum is %.0f dB lower.\n", removed_db);
    return removed_db > 30 ? EXIT_SUCCESS : EXIT_FAILURE;
}
