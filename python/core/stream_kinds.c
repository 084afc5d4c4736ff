#include "stream_kinds.h"

#include <math.h>

#include "adaptive/enhancer.h"
#include "adaptive/filter.h"
#include "base/cpu.h"
#include "spectral/dehum/hum.h"
#include "spectral/suppress/steps.h"

/* Fields that no command offers. Their defaults and ranges stay with the objects' own functions. */
#define FIELD(owner, field, kind, what)                                                            \
    .name = #field, .type = (kind), .offset = offsetof(owner, field), .help = (what)
#define COUNT(owner, field, what) FIELD(owner, field, UN_OPT_COUNT, what), .max = UINT32_MAX
#define RATE(owner)                                                                                \
    FIELD(owner, rate, UN_OPT_REAL, "samples a second"), .min = -INFINITY, .max = INFINITY,        \
                                                         .required = true

static const un_option filter_table[] = {
    {FIELD(un_filter_options, method, UN_OPT_CHOICE, "how the weights learn"),
     .choices = (const char *const[]){"adaline", "lms", "nlms", "apa", "rls", NULL}},
    {COUNT(un_filter_options, taps, "the length of the filter, in samples of each reference")},
    {COUNT(un_filter_options, references, "how many references there are")},
    {COUNT(un_filter_options, bits, "32 to work in float, 64 in double")},
    {FIELD(un_filter_options, exact_weights, UN_OPT_FLAG,
           "run rls in its slower matrix form, whose weights are exact and can be set")},
    {FIELD(un_filter_options, one_by_one, UN_OPT_FLAG, "suit samples that come one at a time")},
    {COUNT(un_filter_options, seed, "the seed of a random start")},
    UN_ISA_OPTION(un_filter_options),
    {0},
};

static const un_option canceller_table[] = {
    {RATE(un_canceller_options)},
    {COUNT(un_canceller_options, references, "how many references there are")},
    {COUNT(un_canceller_options, longest, "the most blocks of 16 ms that the filter grows to")},
    UN_ISA_OPTION(un_canceller_options),
    {0},
};

static const un_option suppressor_table[] = {
    {RATE(un_suppressor_options)},
    UN_DEPTH_OPTION(un_suppressor_options),
    UN_ISA_OPTION(un_suppressor_options),
    {0},
};

static const un_option dehummer_table[] = {
    {RATE(un_dehummer_options)},
    UN_HUM_OPTIONS(un_dehummer_options),
    {.name = "audio",
     .type = UN_OPT_FLAG,
     .offset = offsetof(un_dehummer_options, is_audio),
     .help = "the samples are sound"},
    UN_ISA_OPTION(un_dehummer_options),
    {0},
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_LIFE(kind)                                                                          \
    static void kind##_defaults(py_stream_options *options) {                                      \
        un_##kind##_defaults(&options->kind, sizeof options->kind);                                \
    }                                                                                              \
    static un_status kind##_create(void **object, const py_stream_options *options,                \
                                   un_error *err) {                                                \
        un_##kind *made = NULL;                                                                    \
        un_status status = un_##kind##_create(&made, &options->kind, err);                         \
        *object = made;                                                                            \
        return status;                                                                             \
    }                                                                                              \
    static void kind##_reset(void *object) { un_##kind##_reset(object); }                          \
    static void kind##_destroy(void *object) { un_##kind##_destroy(object); }
/* NOLINTEND(bugprone-macro-parentheses) */
#define LIFE(kind)                                                                                 \
    .create = kind##_create, .process = kind##_process, .reset = kind##_reset,                     \
    .destroy = kind##_destroy

DEFINE_LIFE(filter)
DEFINE_LIFE(canceller)
DEFINE_LIFE(suppressor)
DEFINE_LIFE(dehummer)
DEFINE_LIFE(enhancer)

/* NumPy's numbers are doubles unless one asks otherwise. */
static void filter_defaults_in_double(py_stream_options *options) {
    filter_defaults(options);
    options->filter.bits = 64;
}

static un_status filter_process(void *object, const py_block *b, un_error *err) {
    return b->is_double
               ? un_filter_process_f64(object, b->primary, b->references, b->cleaned, b->count, err)
               : un_filter_process_f32(object, b->primary, b->references, b->cleaned, b->count,
                                       err);
}

static un_status canceller_process(void *object, const py_block *b, un_error *err) {
    (void)err;
    if (b->is_double)
        un_canceller_process_f64(object, b->primary, b->references, b->cleaned, b->count);
    else
        un_canceller_process_f32(object, b->primary, b->references, b->cleaned, b->count);
    return UN_OK;
}

static un_status suppressor_process(void *object, const py_block *b, un_error *err) {
    (void)err;
    if (b->is_double)
        un_suppressor_process_f64(object, b->primary, b->cleaned, b->count);
    else
        un_suppressor_process(object, b->primary, b->cleaned, b->count);
    return UN_OK;
}

static un_status dehummer_process(void *object, const py_block *b, un_error *err) {
    (void)err;
    if (b->is_double)
        un_dehummer_process_f64(object, b->primary, b->cleaned, b->count);
    else
        un_dehummer_process(object, b->primary, b->cleaned, b->count);
    return UN_OK;
}

static un_status enhancer_process(void *object, const py_block *b, un_error *err) {
    return un_enhancer_process_f64(object, b->primary, b->cleaned, b->count, err);
}

static size_t canceller_latency(const void *object) { return un_canceller_latency(object); }
static size_t suppressor_latency(const void *object) { return un_suppressor_latency(object); }
static size_t dehummer_latency(const void *object) { return un_dehummer_latency(object); }

const py_stream_kind py_stream_kinds[] = {
    {"Filter",
     "A classic adaptive filter: LMS, ADALINE, NLMS, affine projection or RLS",
     {filter_table, un_filter_tuning},
     filter_defaults_in_double,
     LIFE(filter)},
    {"Canceller",
     "The default canceller, for live signals. A reference may come early, but not late",
     {canceller_table},
     canceller_defaults,
     LIFE(canceller),
     .latency = canceller_latency},
    {"Suppressor",
     "Suppresses steady noise, such as hiss or a fan, under live speech",
     {suppressor_table},
     suppressor_defaults,
     LIFE(suppressor),
     .latency = suppressor_latency},
    {"Dehummer",
     "Finds hum and whistles in a live signal, follows them, and subtracts them",
     {dehummer_table},
     dehummer_defaults,
     LIFE(dehummer),
     .latency = dehummer_latency},
    {"Enhancer",
     "The adaptive line enhancer: keeps a signal's tones, or the rest",
     {un_enhancer_table},
     enhancer_defaults,
     LIFE(enhancer),
     .bits = 64},
    {0},
};
