#include "io/wfdb/part.h"

#include <math.h>

#include "base/common.h"

un_status un_wfdb_open_other(un_wfdb_sink *wfdb, const char *suffix, un_error *err) {
    char path[PATH_MAX];
    un_wfdb_beside(path, wfdb->hold.file.path, wfdb->name, suffix);
    return un_output_open(&wfdb->other, wfdb->hold.file.files, path, err);
}

/* A file that is closed needs a name, which a kill would leave behind, so a few stay open. */
un_status un_wfdb_close_other(un_wfdb_sink *wfdb, un_error *err) {
    enum { SPARE_DESCRIPTORS = 32 };
    UN_TRY(un_output_finish(&wfdb->other, err));
    if (wfdb->other.destination < SPARE_DESCRIPTORS) return UN_OK;
    return un_files_close_output(wfdb->hold.file.files, err);
}

/* With the code for a gap kept free. */
static uint32_t bits_needed(const un_wfdb_scale *scale, const un_range *range) {
    double baseline = (double)scale->baseline;
    double largest = fmax(fabs(rint(range->least * scale->gain) + baseline),
                          fabs(rint(range->most * scale->gain) + baseline));
    uint32_t bits = 1;
    while (!range->empty && bits <= 32 && !(largest < ldexp(1, (int)bits - 1))) bits++;
    return bits;
}

/* The input's steps if it has any that a whole baseline can state. Else nine digits, in which the
 * decimal numbers of a table stay exact. */
static un_wfdb_scale choose_scale(const un_wfdb_written *signal, const un_channel *channel,
                                  const un_range *range) {
    un_wfdb_scale scale = {.gain = 1};
    bool is_exact = range->whole;
    double baseline = channel->step != 0 ? -channel->zero / channel->step : NAN;
    if (signal->old) {
        scale = signal->old->scale;
        is_exact = true;
    } else if (channel->untouched && fabs(baseline - rint(baseline)) < 1e-6 &&
               fabs(baseline) < INT32_MAX) {
        scale = (un_wfdb_scale){.gain = 1 / channel->step, .baseline = llrint(baseline)};
        is_exact = true;
    }
    if (is_exact && bits_needed(&scale, range) <= 32) return scale;
    double peak = fmax(fmax(fabs(range->least), fabs(range->most)), 1e-290);
    return (un_wfdb_scale){.gain = pow(10, floor(log10(2e9 / peak)))};
}

/* The input's format if it has but one and the values still fit it. The gain stays, so a wider
 * format is what widens the range. */
static void choose_format(un_wfdb_sink *wfdb) {
    const un_wfdb_format *old = NULL;
    uint32_t bits = 1;
    bool alike = true;
    for (un_wfdb_written *signal = wfdb->signal; signal < wfdb->signal + wfdb->signals; signal++) {
        const un_range *range = &wfdb->hold.range[signal->channel];
        signal->scale =
            choose_scale(signal, &wfdb->hold.file.layout.channel[signal->channel], range);
        uint32_t needed = bits_needed(&signal->scale, range);
        if (needed > bits) bits = needed;
        if (!signal->old || !signal->old->format) continue;
        if (needed > signal->old->format->bits) signal->scale.resolution = needed;
        alike &= !old || old == signal->old->format;
        old = signal->old->format;
    }
    bool stays = old && alike && old->writable && bits <= old->bits;
    wfdb->format = stays ? old : un_wfdb_find_format(bits <= 16 ? 16 : bits <= 24 ? 24 : 32);
    if (old && wfdb->format != old)
        un_note(&wfdb->hold.file.notes, "It is in format %d, to hold all values at the same gains.",
                wfdb->format->code);
}

/* Puts the signal's codes at its place in each frame. */
static void encode_signal(un_wfdb_sink *wfdb, un_wfdb_written *signal, size_t frames,
                          int32_t *first, size_t stride) {
    const double *row = wfdb->hold.rows[signal->channel];
    size_t each = wfdb->hold.per_frame[signal->channel];
    int32_t missing = un_wfdb_missing(wfdb->format);
    double gain = signal->scale.gain, baseline = (double)signal->scale.baseline;
    uint32_t sum = 0;
    for (size_t k = 0; k < each; k++) {
        for (size_t n = 0; n < frames; n++) {
            double value = row[n * each + k];
            int32_t code =
                isfinite(value) ? (int32_t)((double)llrint(value * gain) + baseline) : missing;
            first[n * stride + k] = code;
            sum += (uint32_t)code;
        }
    }
    signal->checksum += sum;
}

static void put_codes(un_wfdb_sink *wfdb, const int32_t *codes, size_t groups) {
    const un_wfdb_format *format = wfdb->format;
    for (size_t done = 0, count; done < groups; done += count) {
        count = un_min(groups - done, UN_OUTPUT_BUFFER / UN_WFDB_LARGEST_GROUP);
        uint8_t *room = (uint8_t *)un_output_room(&wfdb->other, count * format->bytes);
        un_wfdb_pack(format, codes + done * format->samples, count, room);
        wfdb->other.used += count * format->bytes;
    }
}

un_status un_wfdb_write_samples(un_wfdb_sink *wfdb, const char *suffix, int64_t first,
                                int64_t frames, un_error *err) {
    un_holding_sink *hold = &wfdb->hold;
    UN_TRY(un_hold_measure(hold, first, frames, err));
    choose_format(wfdb);
    UN_TRY(un_wfdb_open_other(wfdb, suffix, err));
    size_t stride = 0, waiting = 0, group = wfdb->format->samples;
    for (size_t s = 0; s < wfdb->signals; s++) stride += hold->per_frame[wfdb->signal[s].channel];
    for (int64_t done = 0; done < frames; done += (int64_t)hold->block) {
        size_t count = un_min(hold->block, (size_t)(frames - done));
        UN_TRY(un_spool_read(&hold->spool, first + done, count, hold->rows, err));
        int32_t *place = wfdb->codes + waiting;
        for (un_wfdb_written *signal = wfdb->signal; signal < wfdb->signal + wfdb->signals;
             signal++) {
            encode_signal(wfdb, signal, count, place, stride);
            if (done == 0) signal->initial = *place;
            place += hold->per_frame[signal->channel];
        }
        size_t total = waiting + count * stride;
        put_codes(wfdb, wfdb->codes, total / group);
        waiting = total % group; /* In format 212, a sample may wait for its partner. */
        if (waiting) wfdb->codes[0] = wfdb->codes[total - 1];
    }
    if (waiting) {
        wfdb->codes[1] = 0;
        put_codes(wfdb, wfdb->codes, 1);
        wfdb->other.used--; /* The partner's own byte. */
    }
    return un_wfdb_close_other(wfdb, err);
}
