/* Learning a separator: whiten, count the sources, choose a method, and run it. */
#include "separation/separator.h"

#include "base/common.h"
#include "base/cpu.h"
#include "base/options.h"
#include "base/text.h"
#include "kernels/iva.h"
#include "kernels/vector.h"
#include "separation/ica.h"

/* At lower rates the recording is not sound: the waves of an ECG lag each other too. */
static const double LOWEST_SOUND_RATE = 4000;

static const double RIDGE = 1e-9;
/* In a room the work grows fast with the components, so more than this must be asked for. */
enum { USUAL_ROOM_COMPONENTS = 8 };
_Static_assert((int)UN_SEPARATOR_MAX_ROOM_SOURCES <= (int)UN_MOST_BAND_SOURCES, "bands hold them");

const char *const un_separate_method_names[] = {"auto", "fastica", "newton", "iva", NULL};

#define FIELD(name) offsetof(un_separator_options, name)
const un_option un_separator_table[] = {
    UN_ISA_OPTION(un_separator_options),
    {.name = "threads",
     .type = UN_OPT_COUNT,
     .offset = FIELD(threads),
     .min = 1,
     .max = UN_MAX_THREADS},
    {.name = "amplitude_channel",
     .type = UN_OPT_COUNT,
     .offset = FIELD(amplitude_channel),
     .def = 1,
     .min = 1,
     .max = UN_SEPARATOR_MAX_CHANNELS},
    {.name = "rate", .type = UN_OPT_REAL, .offset = FIELD(rate), .max = 1e12},
    {.name = "method",
     .type = UN_OPT_CHOICE,
     .offset = FIELD(method),
     .choices = un_separate_method_names,
     .help = "how to separate",
     .advice = "auto takes newton (maximum likelihood) for an instantaneous mixture, and iva for "
               "delays or a room. fastica is the published method, with tanh."},
    {.name = "sources",
     .type = UN_OPT_COUNT,
     .offset = FIELD(sources),
     .min = 1,
     .max = UN_SEPARATOR_MAX_CHANNELS,
     .value_name = "N",
     .help = "how many sources there are",
     .advice = "Give it if they are counted wrongly."},
    {.name = "tolerance",
     .type = UN_OPT_REAL,
     .offset = FIELD(tolerance),
     .def = 1e-8,
     .min = 1e-12,
     .max = 1,
     .value_name = "T",
     .help = "fastica stops once 1 - |cos| of each source's turn is less than this",
     .advice = "At 1e-4 it can stop before it has separated anything."},
    {.name = "iterations",
     .type = UN_OPT_COUNT,
     .offset = FIELD(iterations),
     .def = 200,
     .min = 1,
     .max = 100000,
     .value_name = "N",
     .help = "the most iterations of fastica or newton"},
    {0},
};
_Static_assert(FIELD(reserved) + sizeof(uint32_t) == sizeof(un_separator_options), "tail padding");

void un_separator_defaults(un_separator_options *options, size_t sizeof_options) {
    un_options_start(un_separator_table, options, sizeof_options);
}

typedef struct {
    un_separator *s;
    const un_separator_options *options;
    const un_effort *effort;
    un_pool scratch;
    un_whitening whitening;
    un_components z;
} learner;

/* The inverse of the covariance plus a ridge, which stands for the variance outside its rank. */
static void find_precision(un_separator *s, const un_whitening *w, double *axis) {
    size_t n = s->found.channels;
    for (size_t c = 0; c < n; c++) s->precision[c * n + c] = 1;
    for (size_t k = 0; k < w->rank; k++) {
        for (size_t c = 0; c < n; c++) axis[c] = w->colour[k * n + c] * w->gain[c];
        double weight = -1 / (w->power[k] + RIDGE * w->power[0]);
        for (size_t c = 0; c < n; c++)
            un_vector_f64(s->isa)->add_scaled(s->precision + c * n, weight * axis[c], axis, n);
    }
}

static un_status describe_channels(learner *l, un_error *err) {
    un_separator *s = l->s;
    const un_whitening *w = &l->whitening;
    size_t n = w->complete.channels;
    s->used = un_pool_take(&s->pool, n, sizeof *s->used);
    s->mean = un_pool_take(&s->pool, n, sizeof *s->mean);
    s->gain = un_pool_take(&s->pool, n, sizeof *s->gain);
    s->rms = un_pool_take(&s->pool, n, sizeof *s->rms);
    s->heard_in = un_pool_take(&s->pool, n, sizeof *s->heard_in);
    s->precision = un_pool_take(&s->pool, n * n, sizeof *s->precision);
    double *axis = un_pool_take(&l->scratch, n, sizeof *axis);
    if (s->pool.failed || !axis) return UN_OUT_OF_MEMORY(err);
    s->found = (un_separation){.channels = (uint32_t)n,
                               .rank = (uint32_t)w->rank,
                               .frames = w->complete.frames,
                               .used = s->used,
                               .mean = s->mean,
                               .heard_in = s->heard_in,
                               .rms = s->rms};
    for (size_t c = 0; c < n; c++)
        s->used[c] = w->gain[c] > 0, s->mean[c] = w->mean[c], s->gain[c] = w->gain[c];
    find_precision(s, w, axis);
    return UN_OK;
}

/* Components beyond the sources are kept, since spare microphones help to cancel echoes. */
static un_components components_for_room(const learner *l) {
    un_components z = l->z;
    z.count = un_min(z.count, un_max(l->options->sources, USUAL_ROOM_COMPONENTS));
    return z;
}

/* Echoes make a few sources fill every component, so they are counted again. If all that are tried
 * hold one, there are too many for IVA, and a matrix at least loses none. */
static un_status recount_in_room(learner *l, un_error *err) {
    un_separation *found = &l->s->found;
    size_t count = l->options->sources;
    if (count > UN_SEPARATOR_MAX_ROOM_SOURCES) found->method = UN_SEPARATE_NEWTON;
    if (count) return UN_OK;
    un_components z = components_for_room(l);
    UN_TRY(un_count_in_room(&count, &z, &l->whitening, l->options->rate, &l->effort->machine, err));
    if (count == z.count && count < found->sources && l->options->method == UN_SEPARATE_AUTO)
        found->method = UN_SEPARATE_NEWTON;
    else
        found->sources = (uint32_t)un_min(found->sources, count);
    return UN_OK;
}

static un_status choose_method(learner *l, un_error *err) {
    un_separation *found = &l->s->found;
    const un_separator_options *o = l->options;
    if (o->sources > un_max(found->rank, 1))
        return UN_FAIL(err, UN_EDATA,
                       "%u sources cannot be found in %u independent channel%s; ask for fewer",
                       o->sources, found->rank, un_plural(found->rank));
    un_components counted = l->z;
    counted.count = un_count_sources(&l->whitening, &l->z);
    found->sources = o->sources ? o->sources : (uint32_t)un_max(counted.count, 1);
    if (o->rate >= LOWEST_SOUND_RATE)
        UN_TRY(
            un_find_lag(&found->delayed, &counted, o->rate, &l->scratch, &l->effort->machine, err));
    bool is_room =
        o->method == UN_SEPARATE_IVA || (o->method == UN_SEPARATE_AUTO && found->delayed);
    found->method = o->method == UN_SEPARATE_FASTICA ? UN_SEPARATE_FASTICA
                    : is_room && found->rank > 1     ? UN_SEPARATE_IVA
                                                     : UN_SEPARATE_NEWTON;
    return found->method == UN_SEPARATE_IVA ? recount_in_room(l, err) : UN_OK;
}

static un_status learn_instantaneous(learner *l, un_error *err) {
    const un_separator_options *o = l->options;
    un_unmixing result;
    l->z.count = un_min(l->z.count, l->s->found.sources);
    if (l->s->found.method == UN_SEPARATE_FASTICA)
        UN_TRY(
            un_fastica(&result, &l->z, o->tolerance, o->iterations, &l->scratch, l->effort, err));
    else
        UN_TRY(un_newton_ica(&result, &l->z, o->rate, o->iterations, &l->scratch, l->effort, err));
    l->s->found.iterations = result.iterations;
    l->s->found.converged = result.converged;
    l->s->found.gaussian = result.gaussian;
    return un_place_instantaneous(l->s, &l->whitening, result.matrix, o->amplitude_channel - 1,
                                  err);
}

static un_status learn_room(learner *l, un_error *err) {
    un_separator *s = l->s;
    const un_whitening *w = &l->whitening;
    un_components z = components_for_room(l);
    uint32_t channel = l->options->amplitude_channel - 1, listener = channel;
    while (!s->used[listener]) listener = (listener + 1) % s->found.channels;
    UN_TRY(un_learn_room(&s->room, s->found.sources, &z, w, listener, l->options->rate, &s->pool,
                         l->effort, err));
    s->found.iterations = s->room.iterations;
    s->found.converged = s->room.converged;
    s->found.reach = s->room.unmixing.size;
    return un_place_in_room(s, w, channel, err);
}

static un_status learn(learner *l, const un_recording *recording, un_error *err) {
    UN_TRY(un_whiten(&l->whitening, recording, &l->scratch, &l->effort->machine, err));
    UN_TRY(describe_channels(l, err));
    UN_TRY(un_whitened(&l->z, &l->whitening, &l->scratch, &l->effort->machine, err));
    UN_TRY(choose_method(l, err));
    return l->s->found.method == UN_SEPARATE_IVA ? learn_room(l, err) : learn_instantaneous(l, err);
}

un_status un_separator_check(size_t channels, const un_separator_options *options, un_error *err) {
    if (channels < 1 || channels > UN_SEPARATOR_MAX_CHANNELS)
        return UN_FAIL(err, UN_EINVAL, "%zu channels cannot be separated; choose 1 to %d", channels,
                       UN_SEPARATOR_MAX_CHANNELS);
    if (options->sources > channels)
        return UN_FAIL(err, UN_EINVAL, "%u sources need as many channels, but there %s %zu",
                       options->sources, channels == 1 ? "is" : "are", channels);
    if (options->amplitude_channel > channels)
        return UN_FAIL(err, UN_EINVAL, "amplitude_channel is %u; use 1 to %zu",
                       options->amplitude_channel, channels);
    if (options->method == UN_SEPARATE_IVA && options->sources > UN_SEPARATOR_MAX_ROOM_SOURCES)
        return UN_FAIL(err, UN_EINVAL, "sources is %u; the method iva takes at most %d",
                       options->sources, UN_SEPARATOR_MAX_ROOM_SOURCES);
    if (options->method == UN_SEPARATE_IVA && options->rate == 0)
        return UN_FAIL(err, UN_EINVAL, "the method iva needs the sampling rate");
    return UN_OK;
}

un_status un_separator_fit(un_separator **separator, const un_recording *recording,
                           const un_separator_options *options, const un_effort *effort,
                           un_error *err) {
    learner l = {.s = un_alloc(1, sizeof *l.s), .options = options, .effort = effort};
    if (!l.s) return UN_OUT_OF_MEMORY(err);
    l.s->isa = effort->machine.isa;
    un_status status = learn(&l, recording, err);
    un_pool_free(&l.scratch);
    if (status == UN_OK)
        *separator = l.s;
    else
        un_separator_destroy(l.s);
    return status;
}

un_status un_separator_learn(un_separator **separator, const double *const *channels,
                             uint32_t channel_count, size_t frames,
                             const un_separator_options *options, un_error *err) {
    un_separator_options own;
    un_effort effort;
    *separator = NULL;
    UN_TRY(un_options_adopt(un_separator_table, &own, sizeof own, options, err));
    UN_TRY(un_separator_check(channel_count, &own, err));
    UN_TRY(un_effort_init(&effort, own.isa, own.threads, err));
    uint64_t mode = un_flush_subnormals();
    un_recording recording = {channels, channel_count, frames};
    un_status status = un_separator_fit(separator, &recording, &own, &effort, err);
    un_restore_subnormals(mode);
    return status;
}

void un_separator_destroy(un_separator *separator) {
    if (!separator) return;
    un_pool_free(&separator->pool);
    un_free(separator);
}

const un_separation *un_separator_findings(const un_separator *separator) {
    return &separator->found;
}
