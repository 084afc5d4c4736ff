/* unnoise identify: measures an impulse response from a probe and a recording of it. */
#include <inttypes.h>
#include <math.h>

#include "base/common.h"
#include "jobs/feed.h"
#include "jobs/rates.h"
#include "kernels/vector.h"
#include "numeric/level.h"
#include "unnoise/wiener.h"

enum { BLOCK = 8192, TAIL_PARTS = 8, LEAST_SAMPLES_PER_TAP = 4 };
static const double POOR_FIT_DB = 10, RINGING_TAIL = 0.01;

typedef struct {
    un_sink *output;
    uint32_t taps;
} identify_settings;

static const un_option options[] = {
    UN_OUTPUT_OPTION(identify_settings, "where the path's taps go"),
    {.name = "taps",
     .type = UN_OPT_COUNT,
     .offset = offsetof(identify_settings, taps),
     .def = 256,
     .min = 1,
     .max = UN_WIENER_MOST_TAPS,
     .value_name = "N",
     .help = "the length of the path, its delay included"},
    {0},
};

typedef struct {
    double *taps; /* The microphone's offset follows them. */
    un_wiener_fit fit;
    double variance; /* Of the recording. */
} measurement;

static un_status measure(un_feed *feed, uint32_t taps, measurement *m, un_error *err) {
    un_task *task = feed->task;
    un_wiener_options wanted = {sizeof wanted, task->machine.isa, taps, 1, true};
    size_t bytes = un_wiener_bytes(&wanted);
    void *memory = un_pool_take(&task->pool, bytes, 1);
    double **rows = un_pool_rows(&task->pool, feed->rows, BLOCK), energy = 0, count = 0;
    m->taps = un_pool_take(&task->pool, taps + 1, sizeof *m->taps);
    if (task->pool.failed) return UN_OUT_OF_MEMORY(err);
    un_wiener *wiener;
    UN_TRY(un_wiener_init(&wiener, memory, bytes, &wanted, err));
    for (size_t got = BLOCK; got == BLOCK;) {
        UN_TRY(un_feed_read(feed, rows, 0, BLOCK, &got, err));
        un_wiener_add_f64(wiener, rows[0], (const double *const *)rows + 1, got);
        un_level level = un_measure_level(rows[0], got, task->machine.isa);
        energy += un_square(level.deviation) * (double)level.count, count += (double)level.count;
        UN_TRY(un_report_frames(task, &feed->primary->layout, feed->position, err));
    }
    m->variance = energy / count;
    return un_wiener_solve(wiener, m->taps, &m->fit, err);
}

static un_status write_path(const un_feed *feed, un_sink *sink, const double *taps, size_t count,
                            un_error *err) {
    const un_channel channel = {.per_frame = 1, .origin = -1};
    const un_layout layout = {.rate = feed->rate,
                              .frames = (int64_t)count,
                              .channels = 1,
                              .channel = &channel,
                              .bits = 64,
                              .is_float = true};
    UN_TRY(sink->begin(sink, &layout, NULL, err));
    UN_TRY(sink->write(sink, &taps, count, err));
    return sink->finish(sink, err);
}

static void give_verdict(un_task *task, const measurement *m, size_t taps) {
    const un_vector_kernels_f64 *vector = un_vector_f64(task->machine.isa);
    size_t peak = 0, tail = taps / TAIL_PARTS;
    for (size_t k = 1; k < taps; k++)
        if (fabs(m->taps[k]) > fabs(m->taps[peak])) peak = k;
    double fit_db = un_clamp(10 * log10(m->variance / fmax(m->fit.least_error, 0)), 0, 300);
    un_say(&task->verdict,
           "The path explains the recording down to %.1f dB below it. Its largest tap is %zu "
           "samples late.",
           fit_db, peak);
    const double *end = m->taps + taps - tail;
    if (m->fit.rank <= taps)
        un_say(&task->verdict,
               "The probe lacks some frequencies, so the path is unknown there. Use white noise.");
    if (fit_db < POOR_FIT_DB)
        un_say(&task->verdict, "That is poor. Check that the recording comes first and starts with "
                               "the probe, and that --taps covers the delay.");
    else if (vector->dot(end, end, tail) > RINGING_TAIL * vector->dot(m->taps, m->taps, taps))
        un_say(&task->verdict, "It is still ringing at its end: raise --taps.");
    un_fact(&task->verdict, "fit_db", cJSON_CreateNumber(fit_db));
    un_fact(&task->verdict, "peak_samples", cJSON_CreateNumber((double)peak));
}

static un_status run(un_task *task, void *values, un_error *err) {
    const identify_settings *settings = values;
    un_feed feed;
    measurement m;
    UN_TRY(un_feed_open(&feed, task, err));
    if (feed.targets != 1 || feed.references != 1)
        return UN_FAIL(err, UN_EINVAL,
                       "identify takes a probe of one channel, and one channel of the recording: "
                       "choose it with --channel");
    UN_TRY(measure(&feed, settings->taps, &m, err));
    if (m.fit.samples < LEAST_SAMPLES_PER_TAP * (uint64_t)settings->taps)
        return UN_FAIL(err, UN_EDATA, "%u taps need a probe of at least %u samples", settings->taps,
                       LEAST_SAMPLES_PER_TAP * settings->taps);
    if (!(m.variance > 0) || m.fit.rank <= 1)
        return UN_FAIL(err, UN_EDATA, "the probe or its recording is silent");
    UN_TRY(write_path(&feed, settings->output, m.taps, settings->taps, err));
    give_verdict(task, &m, settings->taps);
    if (m.fit.samples < (uint64_t)feed.position)
        un_say(&task->verdict,
               "It left out %" PRIu64 " of the %" PRId64 " samples, at gaps or where the probe is "
               "shorter than the recording.",
               (uint64_t)feed.position - m.fit.samples, feed.position);
    return UN_OK;
}

const un_job_definition un_identify_job = {
    .job = {.name = "identify",
            .inputs = "RECORDING PROBE",
            .summary = "measure the path from a loudspeaker to a microphone",
            .description =
                "PROBE is white noise that was played, and RECORDING what the microphone "
                "heard from the same moment on. The result is the impulse response that "
                "explains the recording best, as anc takes it for --secondary-model.",
            .min_inputs = 2,
            .max_inputs = 2},
    .groups = {{options, 0}},
    .settings_size = sizeof(identify_settings),
    .run = run,
};
