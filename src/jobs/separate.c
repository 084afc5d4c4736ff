/* unnoise separate. A first pass keeps an excerpt to learn from, and a second applies the result.
 * A recording that fits the excerpt is read once. */
#include "jobs/separate.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/common.h"
#include "jobs/channels.h"
#include "jobs/derived.h"
#include "jobs/excerpt.h"
#include "jobs/outlet.h"
#include "jobs/task_effort.h"

enum { BLOCK = 4096, REACHES_PER_BLOCK = 12, STRETCHES = 32 };
enum { LEARNT_SAMPLES = 1 << 22, FEWEST_LEARNT_FRAMES = 1 << 18 };

typedef struct {
    un_sink *output, *mixing, *unmixing;
    const char *amplitude_channel;
    un_list remove;
    uint32_t learn_from;
    un_separator_options separator;
} settings;

static const un_option options[] = {
    UN_OUTPUT_OPTION(settings, "where the sources go, or with --remove the cleaned recording"),
    {.name = "remove",
     .type = UN_OPT_LIST,
     .offset = offsetof(settings, remove),
     .value_name = "K,...",
     .help = "write the recording without these sources, or \"none\"",
     .advice = "Look at the sources first. The same input and options number them the same again."},
    {.name = "amplitude-channel",
     .type = UN_OPT_TEXT,
     .offset = offsetof(settings, amplitude_channel),
     .value_name = "C",
     .help =
         "each source gets the amplitude and sign that it has in this channel, and not the first"},
    {.name = "mixing-out",
     .type = UN_OPT_SINK,
     .offset = offsetof(settings, mixing),
     .value_name = "FILE",
     .help = "where the mixing matrix goes: a row for each channel, a column for each source"},
    {.name = "unmixing-out",
     .type = UN_OPT_SINK,
     .offset = offsetof(settings, unmixing),
     .value_name = "FILE",
     .help = "where the unmixing matrix goes: a row for each source, a column for each channel"},
    {.name = "learn-from",
     .type = UN_OPT_COUNT,
     .offset = offsetof(settings, learn_from),
     .min = 1024,
     .max = 1 << 30,
     .value_name = "N",
     .help = "the most samples of each channel to learn from; of more, stretches are taken evenly",
     .advice = "It is 4,194,304 shared among the channels, and at least 262,144."},
    {0},
};

typedef struct {
    un_task *task;
    settings *settings;
    un_feed feed;
    un_excerpt excerpt;
    double **whole; /* The feed's rows if they are all in memory, or NULL. */
    size_t replayed;
    bool removed[UN_SEPARATOR_MAX_CHANNELS];
    uint32_t highest_removed; /* From 1. */
    un_separator *separator;
    un_outlet outlet;   /* With --remove. */
    un_derived derived; /* Without. */
} job;

static un_status read_removals(job *j, const char *list, un_error *err) {
    static const char separators[] = ", ;";
    if (strcasecmp(list, "none") == 0) return UN_OK;
    for (const char *at = list; *(at += strspn(at, separators));) {
        char *end;
        long first = strtol(at, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (first < 1 || last < first || last > j->feed.targets ||
            (*end && !strchr(separators, *end)))
            return UN_FAIL(
                err, UN_EINVAL,
                "remove is \"%s\"; use numbers of sources from 1 to %u, as in 1,3 or 1-3, "
                "or \"none\"",
                list, j->feed.targets);
        while (first <= last) j->removed[first++ - 1] = true;
        j->highest_removed = (uint32_t)un_max(j->highest_removed, (size_t)last);
        at = end;
    }
    return UN_OK;
}

static un_status complete_settings(job *j, un_error *err) {
    settings *s = j->settings;
    s->separator.rate = j->feed.rate;
    s->separator.amplitude_channel = 1;
    if (s->amplitude_channel) {
        uint32_t channel;
        UN_TRY(un_find_channel(j->feed.primary, s->amplitude_channel, &channel, err));
        if (j->feed.row_of[channel] >= j->feed.targets)
            return UN_FAIL(err, UN_EINVAL,
                           "amplitude-channel is \"%s\"; use a channel that is being separated",
                           s->amplitude_channel);
        s->separator.amplitude_channel = j->feed.row_of[channel] + 1;
    }
    if (s->separator.method == UN_SEPARATE_IVA) UN_TRY(un_feed_require_rate(&j->feed, err));
    UN_TRY(un_separator_check(j->feed.targets, &s->separator, err));
    for (size_t i = 0; i < s->remove.count; i++) UN_TRY(read_removals(j, s->remove.items[i], err));
    return UN_OK;
}

static un_status read_excerpt(job *j, un_error *err) {
    un_feed *feed = &j->feed;
    size_t most = un_max(LEARNT_SAMPLES / feed->targets, FEWEST_LEARNT_FRAMES), got;
    bool piped = un_feed_is_piped(feed), keeps_all_rows = !piped && feed->rows <= 2 * feed->targets;
    j->excerpt =
        un_excerpt_take(&j->task->pool, keeps_all_rows ? feed->rows : feed->targets,
                        j->settings->learn_from ? j->settings->learn_from : most, STRETCHES);
    double **block = un_pool_rows(&j->task->pool, feed->rows, BLOCK);
    if (j->task->pool.failed) return UN_OUT_OF_MEMORY(err);
    if (piped) {
        UN_TRY(un_feed_read_all(feed, &j->whole, &got, err));
        un_excerpt_add(&j->excerpt, j->whole, 0, got);
        return UN_OK;
    }
    do {
        UN_TRY(un_feed_read(feed, block, 0, BLOCK, &got, err));
        un_excerpt_add(&j->excerpt, block, 0, got);
    } while (got == BLOCK);
    if (keeps_all_rows && j->excerpt.every == 1) j->whole = j->excerpt.rows;
    return j->whole ? UN_OK : un_feed_rewind(feed, err);
}

static un_status read_again(job *j, double *const *rows, size_t offset, size_t frames, size_t *got,
                            un_error *err) {
    if (!j->whole) return un_feed_read(&j->feed, rows, offset, frames, got, err);
    *got = un_min(frames, j->excerpt.seen - j->replayed);
    for (uint32_t r = 0; r < j->feed.rows; r++)
        memcpy(rows[r] + offset, j->whole[r] + j->replayed, *got * sizeof(double));
    j->replayed += *got;
    return UN_OK;
}

static un_status write_block(job *j, double *const *rows, double *const *results, size_t filled,
                             size_t from, size_t to, un_error *err) {
    const double *const *channels = (const double *const *)rows;
    if (!j->settings->remove.count) {
        UN_TRY(un_separator_sources(j->separator, channels, filled, results, err));
        return un_derived_write(&j->derived, rows, results, from, to - from, err);
    }
    UN_TRY(un_separator_remove(j->separator, j->removed, channels, filled, results, err));
    return un_outlet_write(&j->outlet, rows, results, from, to - from, err);
}

/* Blocks overlap by the filters' reach on both sides. */
static un_status write_blocks(job *j, un_error *err) {
    size_t reach = j->separator->found.reach, capacity = un_max(BLOCK, REACHES_PER_BLOCK * reach);
    double **rows = un_pool_rows(&j->task->pool, j->feed.rows, capacity);
    double **results = un_pool_rows(&j->task->pool, j->feed.targets, capacity);
    if (j->task->pool.failed) return UN_OUT_OF_MEMORY(err);
    for (size_t kept = 0, got;; kept = 2 * reach) {
        UN_TRY(read_again(j, rows, kept, capacity - kept, &got, err));
        size_t filled = kept + got;
        if (filled < capacity) return write_block(j, rows, results, filled, kept / 2, filled, err);
        UN_TRY(write_block(j, rows, results, filled, kept / 2, filled - reach, err));
        for (uint32_t r = 0; r < j->feed.rows; r++)
            memmove(rows[r], rows[r] + filled - 2 * reach, 2 * reach * sizeof(double));
    }
}

static void say_removed(const job *j) {
    un_verdict *verdict = &j->task->verdict;
    cJSON *list = un_fact(verdict, "removed_sources", cJSON_CreateArray());
    for (uint32_t k = 0; k < j->highest_removed; k++)
        if (j->removed[k]) un_fact_in(verdict, list, NULL, cJSON_CreateNumber(k + 1));
    int count = cJSON_GetArraySize(list);
    if (count)
        un_say(verdict,
               "Removed %d source%s, and with that %.1f dB of the average channel's power.", count,
               un_plural(count), un_outlet_removed_db(&j->outlet));
    else
        un_say(verdict, "No source was removed: the output is the input, unchanged.");
}

static un_status write_results(job *j, un_error *err) {
    const settings *s = j->settings;
    const un_separation *found = &j->separator->found;
    bool removes = s->remove.count > 0;
    if (j->highest_removed > found->sources)
        return UN_FAIL(err, UN_EINVAL, "source %u cannot be removed: only %u %s found",
                       j->highest_removed, found->sources, found->sources == 1 ? "was" : "were");
    UN_TRY(un_separate_write_matrices(&j->feed, found, s->mixing, s->unmixing, err));
    UN_TRY(removes ? un_outlet_open(&j->outlet, &j->feed, s->output, NULL, err)
                   : un_derived_open(&j->derived, &j->feed, s->output, found->sources,
                                     found->heard_in, err));
    UN_TRY(write_blocks(j, err));
    UN_TRY(removes ? un_outlet_finish(&j->outlet, err) : un_derived_finish(&j->derived, err));

    if (removes) say_removed(j);
    double learnt_share =
        j->excerpt.every == 1 ? 1 : (double)j->excerpt.frames / (double)j->excerpt.seen;
    un_separate_verdict(&j->feed, found, &s->separator, learnt_share);
    if (removes)
        un_outlet_remark(&j->outlet);
    else
        un_derived_remark(&j->derived);
    return UN_OK;
}

static un_status run(un_task *task, void *values, un_error *err) {
    job j = {.task = task, .settings = values};
    UN_TRY(un_feed_open(&j.feed, task, err));
    UN_TRY(complete_settings(&j, err));
    UN_TRY(read_excerpt(&j, err));
    un_recording excerpt = {(const double *const *)j.excerpt.rows, j.feed.targets,
                            j.excerpt.frames};
    un_effort effort = un_task_effort(task);
    UN_TRY(un_separator_fit(&j.separator, &excerpt, &j.settings->separator, &effort, err));
    un_status status = write_results(&j, err);
    un_separator_destroy(j.separator);
    return status;
}

const un_job_definition un_separate_job = {
    .job = {.name = "separate",
            .inputs = "IN",
            .summary = "split what several sensors hear together into its sources",
            .description =
                "IN needs at least as many channels as there are sources. By default the sources "
                "are counted, and an instantaneous mixture (ECG, EEG, a mixing desk) is told from "
                "a room. They come loudest first, each with the amplitude and sign that it has in "
                "the first channel; a source which that channel does not hear comes as it is in "
                "the channel that hears it best. Nothing is random.",
            .min_inputs = 1,
            .max_inputs = 1},
    .groups = {{options, 0},
               {un_separator_table + UN_SEPARATOR_LIBRARY_ROWS, offsetof(settings, separator)}},
    .settings_size = sizeof(settings),
    .run = run,
    .one_rate = true,
};
