#include "jobs/feed.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/layout.h"
#include "jobs/channels.h"
#include "jobs/rates.h"

typedef enum { TARGET, REFERENCE, BYSTANDER, ROLE_COUNT } role;

static un_status cast_primary(const un_feed *feed, role *roles, un_error *err) {
    const un_source *primary = feed->primary;
    bool chosen[UN_MAX_CHANNELS] = {0}, is_reference[UN_MAX_CHANNELS] = {0};
    UN_TRY(un_choose_roles(feed->task, chosen, is_reference, err));
    for (uint32_t c = 0; c < primary->layout.channels; c++) {
        if (chosen[c] && is_reference[c])
            return UN_FAIL(err, UN_EINVAL, "channel %u cannot be both cleaned and a reference",
                           c + 1);
        if ((chosen[c] || is_reference[c]) && primary->layout.channel[c].content == UN_HOLDS_TIME)
            return UN_FAIL(
                err, UN_EINVAL,
                "channel %u of %s holds the time; 'unnoise info' lists the channels, and "
                "--time-column none makes this one a signal",
                c + 1, primary->name);
        roles[c] = is_reference[c] ? REFERENCE : chosen[c] ? TARGET : BYSTANDER;
    }
    return UN_OK;
}

static un_status check_input(const un_feed *feed, const un_source *source, un_error *err) {
    const un_layout *layout = &source->layout;
    UN_TRY(un_check_channel_count(source, err));
    if (!un_has_one_rate(layout))
        return UN_FAIL(err, UN_EDATA,
                       "%s has channels of different rates; pick those of one rate with 'unnoise "
                       "convert --channel'",
                       source->name);
    double rate = feed->primary->layout.rate;
    if (rate > 0 && layout->rate > 0 && un_rate_beside(layout, &feed->primary->layout) != rate)
        return UN_FAIL(err, UN_EDATA, "%s is at %g Hz, but %s is at %g Hz; resample one of them",
                       source->name, layout->rate, feed->primary->name, rate);
    return UN_OK;
}

static void assign_rows(un_feed *feed, const role *roles) {
    uint32_t row = 0;
    for (role r = TARGET; r < ROLE_COUNT; r++) {
        for (uint32_t c = 0; c < feed->rows; c++) {
            if (roles[c] != r) continue;
            if (r == TARGET) feed->channel_of[feed->targets++] = c;
            feed->references += r == REFERENCE;
            feed->row_of[c] = row++;
        }
    }
}

un_status un_feed_open(un_feed *feed, un_task *task, un_error *err) {
    *feed = (un_feed){.task = task, .primary = task->inputs[0]};
    feed->rate = isnan(task->common.rate) ? feed->primary->layout.rate : task->common.rate;
    for (uint32_t i = 0; i < task->input_count; i++) {
        UN_TRY(check_input(feed, task->inputs[i], err));
        feed->rows += task->inputs[i]->layout.channels;
    }
    role *roles = un_pool_take(&task->pool, feed->rows, sizeof *roles);
    feed->row_of = un_pool_take(&task->pool, feed->rows, sizeof *feed->row_of);
    feed->channel_of = un_pool_take(&task->pool, feed->rows, sizeof *feed->channel_of);
    feed->by_channel = un_pool_take(&task->pool, feed->rows, sizeof *feed->by_channel);
    feed->ended_at = un_pool_take(&task->pool, task->input_count, sizeof *feed->ended_at);
    if (task->pool.failed) return UN_OUT_OF_MEMORY(err);

    UN_TRY(cast_primary(feed, roles, err));
    for (uint32_t i = 0, c = 0; i < task->input_count; i++) {
        const un_layout *layout = &task->inputs[i]->layout;
        for (uint32_t k = 0; k < layout->channels; k++, c++)
            if (i > 0) roles[c] = layout->channel[k].auxiliary ? BYSTANDER : REFERENCE;
        feed->ended_at[i] = -1;
    }
    assign_rows(feed, roles);
    if (feed->targets == 0)
        return UN_FAIL(err, UN_EINVAL, "%s has no channel left to work on", feed->primary->name);
    return UN_OK;
}

un_status un_feed_require_rate(const un_feed *feed, un_error *err) {
    if (feed->rate > 0) return UN_OK;
    return UN_FAIL(err, UN_EINVAL, "%s states no sampling rate; give it with --rate",
                   feed->primary->name);
}

static un_status aim_at(un_feed *feed, double *const *rows, size_t offset, un_error *err) {
    for (uint32_t c = 0; c < feed->rows; c++) feed->by_channel[c] = rows[feed->row_of[c]] + offset;
    return un_check_stop(&feed->task->machine, err);
}

static un_status read_input(const un_feed *feed, uint32_t input, double *const *own, size_t frames,
                            size_t *got, un_error *err) {
    un_source *source = feed->task->inputs[input];
    *got = 0;
    return feed->ended_at[input] < 0 && frames ? source->read(source, own, frames, got, err)
                                               : UN_OK;
}

/* Fills the input's rows with gaps from `first` on, and returns the next input's rows. */
static double **pad(const un_source *source, double **own, size_t first, size_t frames) {
    for (uint32_t c = 0; c < source->layout.channels; c++, own++)
        for (size_t n = first; n < frames; n++) (*own)[n] = NAN;
    return own;
}

un_status un_feed_read(un_feed *feed, double *const *rows, size_t offset, size_t frames,
                       size_t *got, un_error *err) {
    UN_TRY(aim_at(feed, rows, offset, err));
    double **own = feed->by_channel;
    for (uint32_t i = 0; i < feed->task->input_count; i++) {
        size_t count;
        UN_TRY(read_input(feed, i, own, frames, &count, err));
        if (count < frames && feed->ended_at[i] < 0)
            feed->ended_at[i] = feed->position + (int64_t)count;
        if (i == 0) frames = count;
        own = pad(feed->task->inputs[i], own, count, frames);
    }
    feed->position += (int64_t)frames;
    *got = frames;
    return UN_OK;
}

un_status un_feed_read_beyond(un_feed *feed, double *const *rows, size_t offset, size_t frames,
                              un_error *err) {
    UN_TRY(aim_at(feed, rows, offset, err));
    double **own = feed->by_channel;
    for (uint32_t i = 0; i < feed->task->input_count; i++) {
        size_t count;
        UN_TRY(read_input(feed, i, own, frames, &count, err));
        own = pad(feed->task->inputs[i], own, count, frames);
    }
    return UN_OK;
}

static bool grow(un_pool *pool, double ***rows, size_t count, size_t filled, size_t capacity) {
    un_pool larger = {0};
    double **moved = un_pool_rows(&larger, count, capacity);
    for (size_t r = 0; moved && filled && r < count; r++)
        memcpy(moved[r], (*rows)[r], filled * sizeof(double));
    un_pool_free(pool);
    *pool = larger;
    *rows = moved;
    return moved != NULL;
}

un_status un_feed_read_all(un_feed *feed, double ***rows, size_t *frames, un_error *err) {
    enum { BLOCK = 1 << 16 };
    int64_t promised = feed->primary->layout.frames;
    size_t capacity = 0;
    un_pool pool = {0};
    un_status status = UN_OK;
    *frames = 0;
    for (size_t got; status == UN_OK && feed->ended_at[0] < 0; *frames += got) {
        got = 0;
        if (*frames == capacity) {
            capacity = !capacity && promised >= 0 ? (size_t)promised + 1 : 2 * capacity + BLOCK;
            if (!grow(&pool, rows, feed->rows, *frames, capacity)) status = UN_OUT_OF_MEMORY(err);
        }
        if (status == UN_OK)
            status =
                un_feed_read(feed, *rows, *frames, un_min(BLOCK, capacity - *frames), &got, err);
    }
    un_pool_adopt(&feed->task->pool, &pool);
    return status;
}

bool un_feed_is_piped(const un_feed *feed) {
    for (uint32_t i = 0; i < feed->task->input_count; i++)
        if (!feed->task->inputs[i]->rewind) return true;
    return false;
}

un_status un_feed_rewind(un_feed *feed, un_error *err) {
    for (uint32_t i = 0; i < feed->task->input_count; i++) {
        un_source *source = feed->task->inputs[i];
        if (!source->rewind)
            return UN_FAIL(err, UN_EINVAL, "%s is a pipe, but this method reads its input twice",
                           source->name);
        UN_TRY(source->rewind(source, err));
        feed->ended_at[i] = -1;
    }
    feed->position = 0;
    return UN_OK;
}
