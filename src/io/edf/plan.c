/* Writing the header, strictly. */
#include "io/edf/plan.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"

static double put_number(un_edf_header *header, un_edf_field field, size_t signal, double number) {
    char text[UN_NUMBER_BYTES];
    double written = un_edf_round(text, number, 0);
    un_edf_put(header, field, signal, un_span_of(text));
    return written;
}

static void put_scale(un_edf_header *header, size_t s, const un_edf_scale *scale) {
    for (int end = 0; end < 2; end++) {
        put_number(header, EDF_PHYSICAL_MIN + end, s, scale->physical[end]);
        put_number(header, EDF_DIGITAL_MIN + end, s, scale->digital[end]);
    }
}

static void copy_fields(const un_edf_sink *edf, un_edf_header *header, size_t s, un_edf_field first,
                        un_edf_field last) {
    size_t old = (size_t)(edf->signal[s].old - edf->like->signal);
    for (un_edf_field field = first; field <= last; field++)
        un_edf_put(header, field, s, un_edf_get(&edf->like->header, field, old));
}

static void describe_annotations(const un_edf_sink *edf, un_edf_header *header, size_t s) {
    double full = ldexp(1, 8 * (int)edf->bytes - 1);
    un_edf_put(header, EDF_LABEL, s,
               un_span_of(edf->bytes == 3 ? "BDF Annotations" : "EDF Annotations"));
    put_scale(header, s, &(un_edf_scale){{-1, 1}, {-full, full - 1}});
    if (edf->signal[s].old->is_sound)
        copy_fields(edf, header, s, EDF_PHYSICAL_MIN, EDF_PHYSICAL_MAX);
    copy_fields(edf, header, s, EDF_RESERVED, EDF_RESERVED);
}

static void name_signal(un_edf_sink *edf, un_edf_header *header, size_t s) {
    un_file_sink *file = &edf->hold.file;
    const un_edf_planned *signal = &edf->signal[s];
    const un_channel *channel = &file->layout.channel[signal->channel];
    if (signal->old) {
        copy_fields(edf, header, s, EDF_LABEL, EDF_RESERVED);
        return;
    }
    char number[UN_NUMBER_BYTES];
    snprintf(number, sizeof number, "channel %d", signal->channel + 1);
    un_span label = un_span_of(channel->label ? channel->label : number);
    bool fits = un_edf_put(header, EDF_LABEL, s, label);
    /* A signal must not pass for annotations. */
    if (un_is_one_of(un_trim(un_edf_get(header, EDF_LABEL, s)), "EDF Annotations|BDF Annotations|"))
        un_edf_put(header, EDF_LABEL, s, un_span_of("Annotations"));
    if (channel->unit) fits &= un_edf_put(header, EDF_UNIT, s, un_span_of(channel->unit));
    if (!fits) un_note(&file->notes, "Labels are cut to 16 characters, and units to 8.");
}

/* Markers are codes or bit fields, which mean nothing once they are rescaled. */
static void keep_codes(un_edf_sink *edf, un_edf_header *header, size_t s, double step,
                       double zero) {
    un_edf_planned *signal = &edf->signal[s];
    double full = ldexp(1, 8 * (int)edf->bytes - 1);
    const un_edf_scale scale = {{-full, full - 1}, {-full, full - 1}};
    put_scale(header, s, &scale);
    un_edf_put(header, EDF_UNIT, s, un_span_of(""));
    signal->pcm = un_edf_samples(&scale, edf->bytes);
    signal->code_step = step;
    signal->code_zero = zero;
    un_note(&edf->hold.file.notes, "Markers keep the low %u bits of their codes, with no scale.",
            8 * edf->bytes);
}

/* Recorders store the codes themselves, whatever scale they state. A range such as 0 to 255 that is
 * spread over all the bits shows that the codes are the physical values. */
static bool stores_codes(const un_edf_signal *old, const un_channel *channel) {
    return old && (old->scale.physical[0] < 0 || channel->step == 1);
}

/* The input's scale stays if it can. Returns whether it had to be widened. */
static bool scale_signal(un_edf_sink *edf, un_edf_header *header, size_t s) {
    un_edf_planned *signal = &edf->signal[s];
    const un_channel *channel = &edf->hold.file.layout.channel[signal->channel];
    const un_range *range = &edf->hold.range[signal->channel];
    const un_edf_signal *old = signal->old;
    bool is_usable = old && old->is_sound && edf->like->bytes <= edf->bytes;
    if (signal->is_copied || (is_usable && un_edf_scale_holds(&old->scale, range))) {
        signal->pcm = un_edf_samples(&old->scale, edf->bytes);
        return false;
    }
    bool is_marker = channel->content == UN_HOLDS_MARKERS && channel->untouched;
    if (is_marker && stores_codes(old, channel)) {
        keep_codes(edf, header, s, channel->step, channel->zero);
        return false;
    }
    un_edf_scale scale =
        un_edf_fit_scale(range, channel, is_usable ? &old->scale : NULL, edf->bytes);
    put_scale(header, s, &scale);
    signal->pcm = un_edf_samples(&scale, edf->bytes);
    bool keeps_steps = fabs(signal->pcm.step / fabs(channel->step) - 1) < 1e-3 ||
                       (range->whole && signal->pcm.step == 1);
    if (is_marker && range->whole && !keeps_steps)
        keep_codes(edf, header, s, 1, 0);
    else if (!is_usable && !keeps_steps)
        un_note(&edf->hold.file.notes, "Values are rounded to %u bits of each channel's range.",
                8 * edf->bytes);
    return is_usable;
}

static void put_general_fields(un_edf_sink *edf, un_edf_header *header) {
    un_file_sink *file = &edf->hold.file;
    const un_edf_source *like = edf->like;
    bool is_bdf = edf->bytes == 3, is_plus = like && edf->split && like->file.extras;
    char plus[] = {is_bdf ? 'B' : 'E', 'D', 'F', '+', like && like->stretches > 1 ? 'D' : 'C', 0};
    un_span variant = un_span_of(is_plus ? plus : is_bdf ? "24BIT" : "");
    if (like && !is_plus && like->bytes == edf->bytes) {
        un_span old = un_edf_get(&like->header, EDF_VARIANT, 0);
        if (memcmp(old.start + 1, "DF+", 3) != 0) variant = old;
    }
    un_edf_put(header, EDF_VARIANT, 0, variant);
    memcpy(header->text, is_bdf ? UN_BDF_MAGIC : "0       ", sizeof UN_BDF_MAGIC - 1);
    un_edf_put_identity(header, like ? &like->header : NULL, file->like ? &file->like->start : NULL,
                        is_plus);
    put_number(header, EDF_HEADER_BYTES, 0, (double)(UN_EDF_PAGE * (edf->signals + 1)));
    put_number(header, EDF_RECORDS, 0, (double)edf->records);
    put_number(header, EDF_SIGNALS, 0, (double)edf->signals);
    double exact =
        like && edf->split ? like->duration : (double)edf->record_frames / file->layout.rate;
    double duration = put_number(header, EDF_DURATION, 0, exact);
    if (fabs(duration - exact) > 1e-9 * exact)
        un_note(&file->notes, "Its header can state only %.10g Hz for %.10g Hz.",
                (double)edf->record_frames / duration, file->layout.rate);
}

un_status un_edf_write_header(un_edf_sink *edf, un_error *err) {
    un_file_sink *file = &edf->hold.file;
    size_t bytes = UN_EDF_PAGE * (edf->signals + 1), widened = 0;
    un_edf_header header = {un_pool_take(file->pool, bytes, 1), edf->signals};
    if (!header.text) return UN_OUT_OF_MEMORY(err);
    memset(header.text, ' ', bytes);
    put_general_fields(edf, &header);
    for (size_t s = 0; s < edf->signals; s++) {
        un_edf_planned *signal = &edf->signal[s];
        if (signal->channel < 0) {
            describe_annotations(edf, &header, s);
            signal->samples = un_divide_up(signal->old->samples * edf->like->bytes, edf->bytes);
        } else {
            name_signal(edf, &header, s);
            widened += scale_signal(edf, &header, s);
            signal->samples = edf->record_frames * file->layout.channel[signal->channel].per_frame;
        }
        put_number(&header, EDF_SAMPLES, s, (double)signal->samples);
        signal->offset = edf->record_bytes;
        edf->record_bytes += signal->samples * edf->bytes;
    }
    if (widened)
        un_note(&file->notes, "The range of %zu channel%s was widened to hold the new values.",
                widened, un_plural((int64_t)widened));
    un_output_put(&file->output, header.text, bytes);
    return UN_OK;
}
