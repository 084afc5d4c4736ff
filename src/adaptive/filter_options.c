/* The classic filters' options, and the plan that they lead to. */
#include <math.h>

#include "adaptive/filter.h"
#include "base/common.h"
#include "base/cpu.h"
#include "base/status.h"

enum { MOST_MATRIX_WEIGHTS = 4097, LEAST_MEMORY = 5000, MEMORY_PER_WEIGHT = 200 };
static const double DEFAULT_STEP = 0.1, UNSTABLE_STEP = 2;
static const double LEAST_RLS_EPSILON = 1e-30;

_Static_assert(offsetof(un_filter_options, epsilon) + sizeof(double) == sizeof(un_filter_options),
               "a later field could hide in the padding");

#define FIELD(name) offsetof(un_filter_options, name)

const un_option un_filter_tuning[] = {
    {.name = "step",
     .type = UN_OPT_REAL,
     .offset = FIELD(step),
     .def = NAN,
     .max = 1e30,
     .value_name = "S",
     .help = "how fast lms, adaline, nlms or apa adapts",
     .advice = "Raise it if the noise changes quickly; lower it if the signal is distorted. "
               "0 applies loaded weights without learning."},
    {.name = "step-decay",
     .type = UN_OPT_REAL,
     .offset = FIELD(step_decay),
     .max = 1e15,
     .value_name = "SAMPLES",
     .help = "divide the step at sample n by 1 + n / SAMPLES",
     .advice = "It suits a noise path that never changes. 0 keeps the step constant."},
    {.name = "leakage",
     .type = UN_OPT_REAL,
     .offset = FIELD(leakage),
     .max = 0.1,
     .value_name = "SHARE",
     .help = "the share of the weights that is lost at each sample"},
    {.name = "order",
     .type = UN_OPT_COUNT,
     .offset = FIELD(order),
     .def = 4,
     .min = 1,
     .max = 32,
     .value_name = "P",
     .help = "how many samples each step of apa fits"},
    {.name = "forgetting",
     .type = UN_OPT_REAL,
     .offset = FIELD(forgetting),
     .def = NAN,
     .min = 0.5,
     .max = 1,
     .value_name = "L",
     .help = "the forgetting factor of rls, whose memory is 1 / (1 - L) samples"},
    {.name = "epsilon",
     .type = UN_OPT_REAL,
     .offset = FIELD(epsilon),
     .def = NAN,
     .max = 1e30,
     .value_name = "E",
     .help = "a fixed floor under the energy that nlms, apa or rls divides by",
     .advice = "It gives the plain recursion, which a fading reference can upset."},
    {.name = "bias",
     .type = UN_OPT_FLAG,
     .offset = FIELD(bias),
     .help = "let a textbook filter learn and remove a constant offset too"},
    {.name = "random-start",
     .type = UN_OPT_FLAG,
     .offset = FIELD(random_start),
     .help = "start from random weights between -0.5 and 0.5, drawn from --seed"},
    {0},
};

#define COUNT_OPTION(field, first, lowest, highest)                                                \
    {                                                                                              \
        .name = #field, .type = UN_OPT_COUNT, .offset = FIELD(field), .def = (first),              \
        .min = (lowest), .max = (highest)                                                          \
    }

/* Those that a command sets from its input. */
static const un_option make_up[] = {
    UN_ISA_OPTION(un_filter_options),
    COUNT_OPTION(method, UN_FILTER_NLMS, UN_FILTER_ADALINE, UN_FILTER_RLS),
    COUNT_OPTION(bits, 32, 32, 64),
    COUNT_OPTION(taps, 64, 1, 65536),
    COUNT_OPTION(references, 1, 1, 1024),
    COUNT_OPTION(seed, 0, 0, UINT32_MAX),
    COUNT_OPTION(exact_weights, 0, 0, 1),
    COUNT_OPTION(one_by_one, 0, 0, 1),
    COUNT_OPTION(curve_points, 0, 2, 4096),
    COUNT_OPTION(reserved, 0, 0, 0),
    {0},
};

void un_filter_defaults(un_filter_options *options, size_t sizeof_options) {
    options->size = (uint32_t)un_min(sizeof_options, sizeof *options);
    un_options_defaults(make_up, options, sizeof_options);
    un_options_defaults(un_filter_tuning, options, sizeof_options);
}

un_status un_filter_adopt(un_filter_options *options, const un_filter_options *given,
                          un_error *err) {
    UN_TRY(un_options_adopt(un_filter_tuning, options, sizeof *options, given, err));
    if (options->size < FIELD(step))
        return UN_FAIL(err, UN_EINVAL, "the options were not set up by un_filter_defaults");
    UN_TRY(un_options_check(make_up, options, err));
    if (options->bits != 32 && options->bits != 64)
        return UN_FAIL(err, UN_EINVAL, "bits is %u; use 32 or 64", (unsigned)options->bits);
    un_isa isa;
    UN_TRY(un_isa_resolve(options->isa, &isa, err));
    options->isa = isa;
    return UN_OK;
}

static un_status plan_gradient(const un_filter_options *options, un_filter_plan *plan,
                               un_error *err) {
    bool normalised = options->method == UN_FILTER_NLMS || options->method == UN_FILTER_APA;
    if (normalised && options->step >= UNSTABLE_STEP)
        return UN_FAIL(err, UN_EINVAL,
                       "step is %g, at which this method diverges; any step below 2 is stable, "
                       "such as 0.1",
                       options->step);
    if (options->method == UN_FILTER_APA && options->step != 0)
        plan->form = UN_FORM_APA, plan->order = options->order;
    if (isnan(options->step))
        plan->step = DEFAULT_STEP;
    else if (options->method == UN_FILTER_ADALINE)
        plan->step *= 2;
    if (normalised) return UN_OK;
    plan->floor = isnan(options->step) ? UN_FLOOR_PEAK : UN_FLOOR_NONE;
    plan->epsilon = 0;
    return UN_OK;
}

static un_status plan_rls(const un_filter_options *options, un_filter_plan *plan, un_error *err) {
    if (options->step > 0 || options->step_decay > 0 || options->leakage > 0)
        return UN_FAIL(err, UN_EINVAL, "rls has no step and no leakage; set its forgetting");
    if (options->epsilon < LEAST_RLS_EPSILON)
        return UN_FAIL(err, UN_EINVAL, "epsilon is %g; rls needs at least %g", options->epsilon,
                       LEAST_RLS_EPSILON);
    if (options->step == 0) return UN_OK;
    size_t weights = un_plan_weights(plan);
    bool lattice = weights == plan->taps && !options->exact_weights && !options->random_start;
    if (!lattice && weights > MOST_MATRIX_WEIGHTS)
        return UN_FAIL(err, UN_EINVAL,
                       "rls with several references, a bias or kept weights takes up to %d taps "
                       "in all; use fewer, or nlms",
                       MOST_MATRIX_WEIGHTS - 1);
    plan->form = lattice ? UN_FORM_RLS_LATTICE : UN_FORM_RLS_MATRIX;
    plan->step = 1;
    if (isnan(plan->forgetting))
        plan->forgetting = 1 - 1 / (double)un_max(LEAST_MEMORY, MEMORY_PER_WEIGHT * weights);
    return UN_OK;
}

un_status un_filter_plan_of(const un_filter_options *options, un_filter_plan *plan, un_error *err) {
    bool fixed = !isnan(options->epsilon);
    *plan = (un_filter_plan){.form = options->one_by_one ? UN_FORM_LMS_SAMPLE : UN_FORM_LMS_BLOCK,
                             .floor = fixed ? UN_FLOOR_EPSILON : UN_FLOOR_RECENT,
                             .taps = options->taps,
                             .references = options->references,
                             .curve_points = options->curve_points & ~1U,
                             .bias = options->bias || options->method == UN_FILTER_ADALINE,
                             .step = options->step,
                             .step_decay = options->step_decay,
                             .leakage = options->leakage,
                             .forgetting = options->forgetting,
                             .epsilon = fixed ? options->epsilon : 0};
    UN_TRY(options->method == UN_FILTER_RLS ? plan_rls(options, plan, err)
                                            : plan_gradient(options, plan, err));
    if (options->step == 0) plan->floor = UN_FLOOR_NONE;
    bool is_tiny = (plan->form == UN_FORM_LMS_SAMPLE && plan->taps <= UN_MOST_TINY_TAPS) ||
                   (plan->form == UN_FORM_LMS_BLOCK && plan->taps <= UN_MOST_TINY_TAPS_IN_BLOCKS);
    if (is_tiny && un_plan_is_plain(plan)) plan->form = UN_FORM_LMS_TINY;
    return UN_OK;
}
