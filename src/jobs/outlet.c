#include "jobs/outlet.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "jobs/outlet_stage.h"
#include "jobs/rates.h"
#include "kernels/vector.h"

enum { PIECE = 4096 };
static const double MOST_REMOVED_DB = 300; /* Stands for an output that is exactly constant. */

static bool is_reference(const un_feed *feed, uint32_t row) {
    return row >= feed->targets && row < feed->targets + feed->references;
}

static un_status begin(un_feed *feed, un_sink *sink, bool targets_only, un_layout *layout,
                       un_error *err) {
    const un_layout *input = &feed->primary->layout;
    un_channel *channel = un_pool_take(&feed->task->pool, input->channels, sizeof *channel);
    if (!channel) return UN_OUT_OF_MEMORY(err);
    *layout = *input;
    layout->rate = feed->rate;
    layout->channel = channel;
    layout->channels = 0;
    for (uint32_t c = 0; c < input->channels; c++) {
        uint32_t row = feed->row_of[c];
        bool is_target = row < feed->targets;
        if (targets_only && !is_target && !input->channel[c].auxiliary) continue;
        if (sink->is_audio && is_reference(feed, row)) continue;
        *channel = input->channel[c];
        channel->origin = (int32_t)c;
        channel->untouched = !is_target;
        channel++, layout->channels++;
    }
    return sink->begin(sink, layout, feed->primary, err);
}

un_status un_outlet_open(un_outlet *outlet, un_feed *feed, un_sink *output, un_sink *noise,
                         un_error *err) {
    un_pool *pool = &feed->task->pool;
    *outlet = (un_outlet){.feed = feed, .output = output, .noise = noise};
    outlet->tally = un_pool_take(pool, feed->targets, sizeof *outlet->tally);
    outlet->table = un_pool_take(pool, feed->rows, sizeof *outlet->table);
    if (noise) outlet->removed = un_pool_rows(pool, feed->targets, PIECE);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    UN_TRY(begin(feed, output, false, &outlet->output_layout, err));
    return noise ? begin(feed, noise, true, &outlet->noise_layout, err) : UN_OK;
}

/* False if the method made a value that is not finite. */
static bool tally_around_gaps(un_channel_tally *tally, const double *before, double *after,
                              size_t frames) {
    for (size_t n = 0; n < frames; n++) {
        if (!isfinite(before[n])) {
            after[n] = before[n];
            tally->gaps++;
            continue;
        }
        if (!isfinite(after[n])) return false;
        if (tally->samples++ == 0) tally->centre = before[n];
        tally->before[0] += before[n] - tally->centre;
        tally->before[1] += un_square(before[n] - tally->centre);
        tally->after[0] += after[n] - tally->centre;
        tally->after[1] += un_square(after[n] - tally->centre);
    }
    return true;
}

static bool tally_block(un_channel_tally *tally, const double *before, double *after, size_t frames,
                        un_isa isa) {
    double old[2], new[2];
    if (tally->samples == 0) tally->centre = before[0];
    un_vector_f64(isa)->moments(before, tally->centre, frames, old);
    un_vector_f64(isa)->moments(after, tally->centre, frames, new);
    if (isfinite(old[0] + new[0])) {
        for (int k = 0; k < 2; k++) tally->before[k] += old[k], tally->after[k] += new[k];
        tally->samples += (int64_t)frames;
    } else if (!tally_around_gaps(tally, before, after, frames)) {
        return false;
    }
    tally->changed = tally->changed || memcmp(before, after, frames * sizeof *after) != 0;
    return true;
}

/* Writes `results` in place of the targets, and the other channels as they came. */
static un_status write_to(un_outlet *outlet, un_sink *sink, const un_layout *layout,
                          double *const *rows, size_t offset, double *const *results,
                          size_t results_offset, size_t frames, un_error *err) {
    for (uint32_t c = 0; c < layout->channels; c++) {
        uint32_t row = outlet->feed->row_of[layout->channel[c].origin];
        outlet->table[c] =
            layout->channel[c].untouched ? rows[row] + offset : results[row] + results_offset;
    }
    return sink->write(sink, outlet->table, frames, err);
}

static un_status write_noise(un_outlet *outlet, double *const *rows, double *const *cleaned,
                             size_t offset, size_t frames, un_error *err) {
    for (size_t at = offset; at < offset + frames; at += PIECE) {
        size_t count = un_min(PIECE, offset + frames - at);
        for (uint32_t t = 0; t < outlet->feed->targets; t++)
            for (size_t n = 0; n < count; n++)
                outlet->removed[t][n] = rows[t][at + n] - cleaned[t][at + n];
        UN_TRY(write_to(outlet, outlet->noise, &outlet->noise_layout, rows, at, outlet->removed, 0,
                        count, err));
    }
    return UN_OK;
}

static void count_reference_gaps(un_outlet *outlet, double *const *rows, size_t offset,
                                 size_t frames) {
    const un_feed *feed = outlet->feed;
    for (uint32_t r = feed->targets; r < feed->targets + feed->references; r++) {
        const double *x = rows[r] + offset;
        if (isfinite(un_vector_f64(feed->task->machine.isa)->dot(x, x, frames))) continue;
        for (size_t n = 0; n < frames; n++) outlet->reference_gaps += !isfinite(x[n]);
    }
}

un_status un_outlet_overflowed(const un_outlet *outlet, uint32_t target, un_error *err) {
    const un_feed *feed = outlet->feed;
    return UN_FAIL(err, UN_EDIVERGED, "the result for channel %u of %s overflowed",
                   feed->channel_of[target] + 1, feed->primary->name);
}

bool un_outlet_tally_ahead(un_outlet *outlet) { return outlet->is_tallied_ahead = !outlet->stages; }

un_status un_outlet_tally(un_outlet *outlet, uint32_t target, const double *input, double *cleaned,
                          size_t frames, un_error *err) {
    for (size_t at = 0; at < frames; at += PIECE)
        if (!tally_block(&outlet->tally[target], input + at, cleaned + at,
                         un_min(PIECE, frames - at), outlet->feed->task->machine.isa))
            return un_outlet_overflowed(outlet, target, err);
    return UN_OK;
}

un_status un_outlet_deliver(un_outlet *outlet, double *const *rows, double *const *cleaned,
                            size_t offset, size_t frames, un_error *err) {
    const un_feed *feed = outlet->feed;
    if (frames == 0) return UN_OK;
    for (uint32_t t = 0; !outlet->is_tallied_ahead && t < feed->targets; t++)
        UN_TRY(un_outlet_tally(outlet, t, rows[t] + offset, cleaned[t] + offset, frames, err));
    UN_TRY(write_to(outlet, outlet->output, &outlet->output_layout, rows, offset, cleaned, offset,
                    frames, err));
    if (outlet->noise) UN_TRY(write_noise(outlet, rows, cleaned, offset, frames, err));

    count_reference_gaps(outlet, rows, offset, frames);
    outlet->position += (int64_t)frames;
    return un_report_frames(feed->task, &outlet->output_layout, outlet->position, err);
}

un_status un_outlet_write(un_outlet *outlet, double *const *rows, double *const *cleaned,
                          size_t offset, size_t frames, un_error *err) {
    return un_stages_write(outlet, outlet->stages, rows, cleaned, offset, frames, err);
}

static double energy(const double sums[2], int64_t samples) {
    return samples ? fmax(0, sums[1] - sums[0] * (sums[0] / (double)samples)) : 0;
}

static double counted_energy(const un_outlet *outlet, const un_channel_tally *tally,
                             const double sums[2]) {
    double count = (double)tally->samples, mean = tally->centre + sums[0] / count;
    return energy(sums, tally->samples) + (outlet->counts_offset ? count * mean * mean : 0);
}

un_level un_outlet_input_level(const un_outlet *outlet, uint32_t target) {
    const un_channel_tally *tally = &outlet->tally[target];
    double count = (double)tally->samples;
    if (tally->samples == 0) return (un_level){0};
    return (un_level){tally->centre + tally->before[0] / count,
                      sqrt(energy(tally->before, tally->samples) / count), (size_t)tally->samples};
}

double un_outlet_channel_removed_db(const un_outlet *outlet, uint32_t target) {
    const un_channel_tally *tally = &outlet->tally[target];
    double ratio =
        counted_energy(outlet, tally, tally->before) / counted_energy(outlet, tally, tally->after);
    if (!tally->changed || isnan(ratio)) return 0;
    return un_clamp(10 * log10(ratio), -MOST_REMOVED_DB, MOST_REMOVED_DB);
}

/* Channels may differ in their units, so their powers cannot be added. */
double un_outlet_removed_db(const un_outlet *outlet) {
    double sum = 0;
    for (uint32_t t = 0; t < outlet->feed->targets; t++)
        sum += un_outlet_channel_removed_db(outlet, t);
    return sum / outlet->feed->targets;
}

uint32_t un_outlet_extreme_channel(const un_outlet *outlet, int sign) {
    uint32_t found = 0;
    for (uint32_t t = 1; t < outlet->feed->targets; t++)
        if (sign * un_outlet_channel_removed_db(outlet, t) >
            sign * un_outlet_channel_removed_db(outlet, found))
            found = t;
    return found;
}

bool un_outlet_changed(const un_outlet *outlet) {
    for (uint32_t t = 0; t < outlet->feed->targets; t++)
        if (outlet->tally[t].changed) return true;
    return false;
}

static int64_t count_gaps(const un_outlet *outlet) {
    int64_t gaps = 0;
    for (uint32_t t = 0; t < outlet->feed->targets; t++) gaps += outlet->tally[t].gaps;
    return gaps;
}

un_status un_outlet_finish(un_outlet *outlet, un_error *err) {
    const un_feed *feed = outlet->feed;
    UN_TRY(un_stages_flush(outlet, err));
    UN_TRY(outlet->output->finish(outlet->output, err));
    if (outlet->noise) UN_TRY(outlet->noise->finish(outlet->noise, err));

    un_verdict *verdict = &feed->task->verdict;
    un_fact(verdict, "frames", cJSON_CreateNumber((double)outlet->position));
    un_fact(verdict, "rate_hz", cJSON_CreateNumber(feed->rate > 0 ? feed->rate : NAN));
    un_fact(verdict, "removed_db", cJSON_CreateNumber(un_outlet_removed_db(outlet)));
    un_fact(verdict, "gaps", cJSON_CreateNumber((double)count_gaps(outlet)));
    cJSON *channels = un_fact(verdict, "channels", cJSON_CreateArray());
    for (uint32_t t = 0; t < feed->targets; t++) {
        cJSON *channel = un_fact_in(verdict, channels, NULL, cJSON_CreateObject());
        const char *label = feed->primary->layout.channel[feed->channel_of[t]].label;
        un_fact_in(verdict, channel, "channel", cJSON_CreateNumber(feed->channel_of[t] + 1));
        if (label) un_fact_in(verdict, channel, "label", cJSON_CreateString(label));
        un_fact_in(verdict, channel, "removed_db",
                   cJSON_CreateNumber(un_outlet_channel_removed_db(outlet, t)));
    }
    return UN_OK;
}

void un_outlet_remark(const un_outlet *outlet) {
    const un_feed *feed = outlet->feed;
    un_task *task = feed->task;
    int64_t gaps = count_gaps(outlet);
    if (gaps)
        un_say(&task->verdict, "%" PRId64 " missing sample%s left missing.", gaps,
               gaps == 1 ? " was" : "s were");
    gaps = outlet->reference_gaps;
    for (uint32_t i = 1; i < task->input_count; i++) {
        const un_layout *layout = &task->inputs[i]->layout;
        int64_t lacking = feed->ended_at[i] < 0 ? 0 : outlet->position - feed->ended_at[i];
        if (lacking <= 0) continue;
        un_say(&task->verdict,
               "%s is shorter than the primary: it explains nothing in the last %" PRId64
               " of %" PRId64 " samples.",
               task->inputs[i]->name, lacking, outlet->position);
        for (uint32_t c = 0; c < layout->channels; c++)
            gaps -= layout->channel[c].auxiliary ? 0 : lacking;
    }
    if (gaps > 0)
        un_say(&task->verdict,
               "The reference misses %" PRId64 " sample%s, where it explains nothing.", gaps,
               gaps == 1 ? "" : "s");
}
