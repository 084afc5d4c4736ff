/* unnoise refine train. */
#include <math.h>

#include "base/common.h"
#include "jobs/excerpt.h"
#include "jobs/feed.h"
#include "jobs/task_effort.h"
#include "separation/refiner/refiner.h"

enum { BLOCK = 4096, STRETCHES = 256, MOST_PLOTTED = 500 };
static const double POOR_SNR_DB = 3;

typedef struct {
    un_document output;
    un_refiner_options refiner;
} settings;

static const un_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = UN_OPT_DOCUMENT_OUT,
     .offset = offsetof(settings, output),
     .required = true,
     .value_name = "MODEL",
     .help = "where the model goes, as JSON"},
    {0},
};

static bool is_known(double *const *rows, size_t count, size_t frame) {
    for (size_t r = 0; r < count; r++)
        if (!isfinite(rows[r][frame])) return false;
    return true;
}

/* Gaps are dropped first, so that a short known stretch of a long recording is kept whole. */
static un_status read_known_frames(un_feed *feed, un_excerpt *known, un_error *err) {
    un_pool *pool = &feed->task->pool;
    *known = un_excerpt_take(pool, feed->targets + feed->references, 2 * UN_REFINER_MOST_FRAMES,
                             STRETCHES);
    double **block = un_pool_rows(pool, feed->rows, BLOCK);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    for (size_t got; feed->ended_at[0] < 0 && feed->ended_at[1] < 0;) {
        UN_TRY(un_feed_read(feed, block, 0, BLOCK, &got, err));
        for (size_t first = 0, end = 0; first < got; first = ++end) {
            while (end < got && is_known(block, known->row_count, end)) end++;
            un_excerpt_add(known, block, first, end - first);
        }
    }
    return UN_OK;
}

static double mean_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum / (double)count;
}

static void record_fitness(un_verdict *verdict, const un_refinement *found) {
    cJSON *fitness = un_fact(verdict, "fitness", cJSON_CreateObject());
    cJSON *generation = un_fact_in(verdict, fitness, "generation", cJSON_CreateArray());
    cJSON *best = un_fact_in(verdict, fitness, "best", cJSON_CreateArray());
    cJSON *mean = un_fact_in(verdict, fitness, "mean", cJSON_CreateArray());
    size_t steps = un_min(found->generations, MOST_PLOTTED - 1);
    for (size_t i = 0; i <= steps; i++) {
        size_t g = i ? i * found->generations / steps : 0;
        un_fact_in(verdict, generation, NULL, cJSON_CreateNumber((double)g));
        un_fact_in(verdict, best, NULL, cJSON_CreateNumber(found->best_fitness[g]));
        un_fact_in(verdict, mean, NULL, cJSON_CreateNumber(found->mean_fitness[g]));
    }
}

static void record(un_verdict *verdict, const un_refiner *refiner) {
    const un_refinement *found = &refiner->found;
    un_fact(verdict, "snr_db", cJSON_CreateNumber(mean_of(found->snr_db, found->outputs)));
    un_fact(verdict, "linear_snr_db",
            cJSON_CreateNumber(mean_of(found->linear_snr_db, found->outputs)));
    un_fact(verdict, "source_snr_db", cJSON_CreateDoubleArray(found->snr_db, (int)found->outputs));
    un_fact(verdict, "source_linear_snr_db",
            cJSON_CreateDoubleArray(found->linear_snr_db, (int)found->outputs));
    un_fact(verdict, "trained_frames", cJSON_CreateNumber((double)found->trained_frames));
    un_fact(verdict, "held_out_frames", cJSON_CreateNumber((double)found->held_out_frames));
    un_fact(verdict, "neurons", cJSON_CreateNumber(found->neurons));
    un_fact(verdict, "active_neurons", cJSON_CreateNumber(found->active_neurons));
    un_fact(verdict, "generations", cJSON_CreateNumber(found->generations));
    record_fitness(verdict, found);
    un_fact(verdict, "network", cJSON_Parse(refiner->json));
}

static void say(un_verdict *verdict, const un_refinement *found) {
    double snr = mean_of(found->snr_db, found->outputs),
           linear = mean_of(found->linear_snr_db, found->outputs);
    un_say(verdict,
           "On %zu samples that it did not train on, the refiner's SNR is %.1f dB, and the best "
           "linear map's %.1f dB.",
           found->held_out_frames, snr, linear);
    if (found->active_neurons)
        un_say(verdict, "After %u generations, %u of %u neurons are active.", found->generations,
               found->active_neurons, found->neurons);
    else
        un_say(verdict,
               "No neuron is active, since none did better: the model is that linear map.");
    if (snr < POOR_SNR_DB)
        un_say(verdict,
               "The estimates hardly explain the targets. Both files must start at the same "
               "moment, and the refiner has no memory, so it cannot undo a delay or a room.");
    else if (snr < linear)
        un_say(verdict,
               "The network does not carry over to new samples. Train on a longer stretch, "
               "or raise --alpha.");
}

static un_status run(un_task *task, void *values, un_error *err) {
    settings *s = values;
    un_feed feed;
    un_excerpt known;
    un_refiner *refiner;
    s->refiner.seed = task->common.seed;
    UN_TRY(un_feed_open(&feed, task, err));
    UN_TRY(un_refiner_check(feed.targets, feed.references, &s->refiner, err));
    UN_TRY(read_known_frames(&feed, &known, err));
    un_recording both = {(const double *const *)known.rows, known.row_count, known.frames};
    un_effort effort = un_task_effort(task);
    UN_TRY(un_refiner_fit(&refiner, &both, feed.targets, &s->refiner, &effort, err));
    s->output.text = un_pool_copy(&task->pool, refiner->json);
    record(&task->verdict, refiner);
    say(&task->verdict, &refiner->found);
    un_refiner_destroy(refiner);
    return s->output.text ? UN_OK : UN_OUT_OF_MEMORY(err);
}

const un_job_definition un_refine_train_job = {
    .job =
        {.name = "refine train",
         .inputs = "ESTIMATES TARGETS",
         .summary = "evolve a network that maps separated sources to the true ones",
         .description =
             "This is calibration, not blind separation: it needs the true sources for a stretch. "
             "ESTIMATES is what separate wrote. TARGETS holds the true sources from the same "
             "first sample, and may be shorter or have gaps. The network undoes sensors that "
             "saturate or bend, and belongs to those sensors and that one run of separate. A "
             "fifth of the samples is held out of training, and the SNRs come from those alone.",
         .min_inputs = 2,
         .max_inputs = 2},
    .groups = {{options, 0},
               {un_refiner_table + UN_REFINER_LIBRARY_ROWS, offsetof(settings, refiner)}},
    .settings_size = sizeof(settings),
    .run = run,
};
