/* The least program that uses a classic filter with no operating system and no heap. */
#include "base/status.h"
#include "unnoise/filter.h"

/* In place of src/base/status.c, since formatting a number would bring in the heap. */
void un_explain(un_error *err, const char *format, ...) { (void)err, (void)format; }

static volatile float microphone, noise_microphone, loudspeaker;
static char memory[4096];

int main(void) {
    un_filter_options options;
    un_filter_defaults(&options, sizeof options);
    options.taps = 32;
    options.one_by_one = 1;
    un_filter *filter;
    if (un_filter_init(&filter, memory, sizeof memory, &options, NULL) != UN_OK) return 1;
    for (;;) {
        float reference = noise_microphone;
        loudspeaker = un_filter_sample_f32(filter, microphone, &reference);
    }
}
