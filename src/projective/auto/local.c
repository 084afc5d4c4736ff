/* All the vectors of a neighbourhood share its axes and are corrected together. There is no rank to
 * choose: each axis gets a gain, from how far its scatter stands above that of the noise. */
#include <math.h>

#include "kernels/group.h"
#include "projective/auto/pass.h"
#include "projective/subspace.h"

enum { REACH = 8192, STEPS_IN_VECTOR = 4, MOST_MISSING_PART = 2 };
enum { NOISY_TERMS = 64, PILOT_TERMS = 32 }; /* So many samples of a vector tell its neighbours. */
static const double ENOUGH_USES = 4.0 / 3;   /* Of each vector, before its place is passed over. */
static const float LEAST_GAIN = 0.05F;

typedef struct {
    const un_pass *pass;
    un_scale scale;
    size_t vectors;
    float *levels, *weights, *barred; /* For each vector. A weight is 1 / its noise's variance. */
    uint32_t *uses;
    un_embedding shape;
    un_scan scan;
    un_subspaces subspaces;
    un_group groups[UN_MAX_LANES];
    float *columns, *along, *kept, *gains, *taper, *trust;
    float *sum, *total; /* Of the weighted changes to each sample, and of their weights. */
} shrinker;

static void allocate(shrinker *s, un_pool *pool) {
    const un_record *record = s->pass->record;
    size_t length = s->scale.embedding, most = s->scale.neighbours;
    s->levels = un_record_floats(record, pool);
    s->weights = un_record_floats(record, pool);
    s->barred = un_record_floats(record, pool);
    s->sum = un_record_floats(record, pool);
    s->total = un_record_floats(record, pool);
    s->uses = un_pool_take(pool, s->vectors, sizeof *s->uses);
    s->scan = un_scan_with_room(pool, un_min(s->vectors, 2 * REACH));
    size_t skip = un_divide_up(length, s->pass->is_first ? NOISY_TERMS : PILOT_TERMS);
    s->shape = (un_embedding){.channels = 1, .length = length / skip, .delay = skip};
    un_subspaces_init(&s->subspaces, pool, length, most, length, record->machine->isa);
    size_t width = s->subspaces.width;
    for (un_group *g = s->groups; g < s->groups + s->subspaces.capacity; g++)
        *g = (un_group){.starts = un_pool_take(pool, most, sizeof *g->starts),
                        .levels = un_pool_take(pool, most, sizeof *g->levels),
                        .weights = un_pool_take(pool, most, sizeof *g->weights),
                        .length = length,
                        .width = width};
    s->columns = un_pool_take(pool, width * width, sizeof(float));
    s->along = un_pool_take(pool, most * width, sizeof(float));
    s->kept = un_pool_take(pool, most * width, sizeof(float));
    s->gains = un_pool_take(pool, width, sizeof(float));
    s->taper = un_pool_take(pool, width, sizeof(float));
    s->trust = un_pool_take(pool, width, sizeof(float));
}

static void describe_vectors(const shrinker *s) {
    const un_pass *pass = s->pass;
    size_t length = s->scale.embedding, missing = 0;
    double level = 0, variance = 0;
    for (size_t n = 0; n < pass->record->frames; n++) {
        level += pass->pilot[n], variance += pass->variance[n];
        missing += pass->record->state[n] == UN_SAMPLE_MISSING;
        if (n + 1 < length) continue;
        size_t start = n + 1 - length;
        s->levels[start] = s->scale.levelled ? (float)(level / (double)length) : 0;
        s->weights[start] = (float)((double)length / variance);
        s->barred[start] = missing > length / MOST_MISSING_PART ? INFINITY : 0;
        level -= pass->pilot[start], variance -= pass->variance[start];
        missing -= pass->record->state[start] == UN_SAMPLE_MISSING;
    }
    for (size_t j = 0; j < length; j++)
        s->taper[j] = (float)sin(UN_PI * ((double)j + 0.5) / (double)length);
}

static bool is_covered(const shrinker *s, size_t place, size_t step) {
    if (place == 0 || place + 1 == s->vectors) return false;
    size_t first = place - un_min(place, step / 2), end = un_min(s->vectors, place + step / 2 + 1);
    size_t uses = 0;
    for (size_t n = first; n < end; n++) uses += s->uses[n];
    return (double)uses >= ENOUGH_USES * (double)(end - first);
}

static void find_group(shrinker *s, size_t place, un_group *group) {
    const un_neighbour_kernels *search = un_neighbours_f32(s->pass->record->machine->isa);
    un_scan *scan = &s->scan;
    size_t first = place - un_min(place, REACH);
    scan->count = un_min(s->vectors, place + REACH) - first;
    search->measure(&(un_query){.shape = s->shape,
                                .query = s->pass->pilot + place,
                                .candidates = s->pass->pilot + first,
                                .barred = s->barred + first,
                                .levels = s->scale.levelled ? s->levels + first : NULL,
                                .query_level = s->levels[place]},
                    scan);
    group->count = search->pick(scan, s->scale.neighbours, s->scale.neighbours, -1);
    for (size_t k = 0; k < group->count; k++) {
        size_t start = first + scan->found[k];
        group->starts[k] = (uint32_t)start;
        group->levels[k] = s->levels[start];
        group->weights[k] = s->weights[start];
        s->uses[start]++;
    }
}

/* On noisy rows, the gain that is optimal for a matrix of low rank in white noise (Gavish and
 * Donoho 2017), and the scatter that noise alone reaches. On a pilot's rows, Wiener's gain. */
static float gain_of(const shrinker *s, float scatter, size_t rows) {
    if (!s->pass->is_first) return scatter / (scatter + (float)rows);
    float longer = (float)un_max(rows, s->scale.embedding), t = scatter / longer;
    float aspect = (float)un_min(rows, s->scale.embedding) / longer;
    return sqrtf(fmaxf(0, (t - aspect - 1) * (t - aspect - 1) - 4 * aspect)) / t;
}

static float least_scatter(const shrinker *s, size_t rows) {
    if (!s->pass->is_first) return LEAST_GAIN * (float)rows;
    return (float)un_square(sqrt((double)rows) + sqrt((double)s->scale.embedding));
}

/* A copy of a sample is trusted less the more noise it keeps, and the nearer an end it lies. */
static void weigh_columns(const shrinker *s, const un_cloud *cloud) {
    size_t length = s->scale.embedding;
    float unavoidable = 1 / (float)cloud->count + (s->scale.levelled ? 1 / (float)length : 0);
    for (size_t j = 0; j < length; j++) s->trust[j] = unavoidable;
    for (size_t a = 0; a < cloud->rank; a++) {
        const float *axis = cloud->axes + a * s->subspaces.width;
        s->gains[a] = gain_of(s, cloud->scatter[a], cloud->count);
        for (size_t j = 0; j < length; j++) s->trust[j] += s->gains[a] * axis[j] * axis[j];
    }
    for (size_t j = 0; j < length; j++) s->trust[j] = s->taper[j] / s->trust[j];
}

/* The gains suit the group's mean weight; a noisier member keeps less. */
static void apply_gains(const shrinker *s, const un_group *group, size_t rank, size_t width) {
    float mean = 0;
    for (size_t k = 0; k < group->count; k++) mean += group->weights[k];
    mean /= (float)group->count;
    for (size_t k = 0; k < group->count; k++) {
        float noisier = mean / group->weights[k], *along = s->along + k * width;
        for (size_t a = 0; a < rank; a++)
            along[a] *= s->gains[a] / (s->gains[a] + (1 - s->gains[a]) * noisier);
    }
}

static void correct_group(const shrinker *s, const un_group *group, const un_cloud *cloud) {
    const un_subspaces *space = &s->subspaces;
    const un_group_kernels *kernels = un_group_f32(s->pass->record->machine->isa);
    size_t padded_rank = un_round_up(cloud->rank, space->capacity);
    kernels->load(group, s->pass->noisy, false, cloud->rows);
    weigh_columns(s, cloud);
    space->kernels->transpose(cloud->axes, cloud->rank, space->width, s->columns);
    space->multiply(&(un_product_f32){.out = s->along,
                                      .a = cloud->rows,
                                      .b = s->columns,
                                      .a_row = space->width,
                                      .a_step = 1,
                                      .rows = group->count,
                                      .inner = group->length,
                                      .width = padded_rank,
                                      .out_width = padded_rank});
    apply_gains(s, group, cloud->rank, padded_rank);
    space->multiply(&(un_product_f32){.out = s->kept,
                                      .a = s->along,
                                      .b = cloud->axes,
                                      .a_row = padded_rank,
                                      .a_step = 1,
                                      .rows = group->count,
                                      .inner = cloud->rank,
                                      .width = space->width,
                                      .out_width = space->width});
    kernels->add(group, cloud->rows, s->kept, s->trust, s->sum, s->total);
}

static un_status correct_batch(shrinker *s, size_t count, un_error *err) {
    const un_machine *machine = s->pass->record->machine;
    for (size_t l = 0; l < count; l++) {
        un_cloud *cloud = &s->subspaces.cloud[l];
        cloud->count = s->groups[l].count;
        cloud->floor = least_scatter(s, cloud->count);
        un_group_f32(machine->isa)->load(&s->groups[l], s->pass->pilot, true, cloud->rows);
    }
    un_find_l2_axes(&s->subspaces, count);
    for (size_t l = 0; l < count; l++) correct_group(s, &s->groups[l], &s->subspaces.cloud[l]);
    return un_check_stop(machine, err);
}

static un_status shrink(shrinker *s, float *estimate, un_error *err) {
    const un_pass *pass = s->pass;
    size_t step = un_max(1, (s->scale.embedding - 1) / STEPS_IN_VECTOR), waiting = 0;
    describe_vectors(s);
    for (size_t next = 0; next < s->vectors + step - 1; next += step) {
        size_t place = un_min(next, s->vectors - 1);
        if (s->barred[place] > 0 || is_covered(s, place, step)) continue;
        find_group(s, place, &s->groups[waiting++]);
        if (waiting < s->subspaces.capacity) continue;
        UN_TRY(correct_batch(s, waiting, err));
        waiting = 0;
    }
    if (waiting) UN_TRY(correct_batch(s, waiting, err));
    for (size_t n = 0; n < pass->record->frames; n++)
        estimate[n] = s->total[n] > 0 ? pass->noisy[n] + s->sum[n] / s->total[n] : pass->pilot[n];
    return UN_OK;
}

un_status un_shrink_locally(const un_pass *pass, un_scale scale, float *estimate, un_error *err) {
    un_pool pool = {0};
    shrinker s = {
        .pass = pass, .scale = scale, .vectors = pass->record->frames - scale.embedding + 1};
    allocate(&s, &pool);
    return un_finish_stage(&pool, pool.failed ? UN_OUT_OF_MEMORY(err) : shrink(&s, estimate, err));
}
