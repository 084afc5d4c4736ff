/* Reading the header, leniently. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/layout.h"
#include "io/edf/edf.h"
#include "io/number.h"

enum { LARGEST_NUMBER = 99999999, MOST_SIGNALS = 9999, NUMBER_WIDTH = 8 };

static bool get_real(const un_edf_header *header, un_edf_field field, size_t signal,
                     double *number) {
    un_span text = un_trim(un_edf_get(header, field, signal));
    char mark = memchr(text.start, ',', un_span_length(text)) ? ',' : '.';
    return un_scan_number(text, mark, number) == text.end && fabs(*number) < 1e200;
}

static un_status bad_field(const un_edf_source *edf, un_edf_field field, size_t signal,
                           un_error *err) {
    char whose[32] = "";
    if (field >= EDF_LABEL) snprintf(whose, sizeof whose, " of signal %zu", signal + 1);
    return UN_BAD_FILE(&edf->file, err,
                       "the %s%s is \"%s\", which cannot be; correct the header, or export the "
                       "recording again",
                       un_edf_field_name(field), whose,
                       UN_QUOTE(un_edf_get(&edf->header, field, signal)));
}

static un_status get_integer(const un_edf_source *edf, un_edf_field field, size_t signal,
                             int64_t least, int64_t *integer, un_error *err) {
    if (un_span_integer(un_edf_get(&edf->header, field, signal), least, LARGEST_NUMBER, integer))
        return UN_OK;
    return bad_field(edf, field, signal, err);
}

un_status un_edf_recognise(un_input *input, bool *is_edf, un_error *err) {
    char page[UN_EDF_PAGE] = {0};
    size_t got;
    un_edf_header header = {page, 0};
    int64_t signals;
    UN_TRY(un_input_read(input, 0, page, NUMBER_WIDTH, &got, err));
    *is_edf = un_is_one_of(un_trim(un_edf_get(&header, EDF_VERSION, 0)), "0|");
    if (*is_edf) UN_TRY(un_input_read(input, 0, page, sizeof page, &got, err));
    *is_edf = *is_edf && !memchr(page, '\n', sizeof page) &&
              un_span_integer(un_edf_get(&header, EDF_SIGNALS, 0), 1, MOST_SIGNALS, &signals);
    return UN_OK;
}

static un_status load_text(un_edf_source *edf, un_error *err) {
    un_file_source *file = &edf->file;
    for (int64_t signals = 0;;) {
        edf->data_start = UN_EDF_PAGE * (signals + 1);
        if (edf->data_start > file->input->size)
            return UN_BAD_FILE(file, err, "%s",
                               "it ends within its header, or its number of signals is wrong; copy "
                               "or export the recording again");
        edf->header.signals = (size_t)signals;
        edf->header.text = un_pool_take(file->pool, (size_t)edf->data_start, 1);
        if (!edf->header.text) return UN_OUT_OF_MEMORY(err);
        UN_TRY(
            un_input_read_exactly(file->input, 0, edf->header.text, (size_t)edf->data_start, err));
        if (signals) return UN_OK;
        un_span version = un_trim(un_edf_get(&edf->header, EDF_VERSION, 0));
        edf->bytes = un_is_one_of(version, UN_BDF_MAGIC "|") ? 3 : 2;
        if (edf->bytes == 2 && !un_is_one_of(version, "0|"))
            return bad_field(edf, EDF_VERSION, 0, err);
        UN_TRY(get_integer(edf, EDF_SIGNALS, 0, 1, &signals, err));
    }
}

static un_status read_scale(un_edf_source *edf, size_t s, un_error *err) {
    un_edf_scale *scale = &edf->signal[s].scale;
    double *numbers[] = {scale->physical, scale->physical + 1, scale->digital, scale->digital + 1};
    bool has_comma = false;
    for (un_edf_field field = EDF_PHYSICAL_MIN; field <= EDF_DIGITAL_MAX; field++) {
        if (!get_real(&edf->header, field, s, numbers[field - EDF_PHYSICAL_MIN]))
            return bad_field(edf, field, s, err);
        has_comma |= memchr(un_edf_get(&edf->header, field, s).start, ',', NUMBER_WIDTH) != NULL;
    }
    double full = ldexp(1, 8 * (int)edf->bytes - 1), low = scale->digital[0],
           high = scale->digital[1];
    if (!isnormal(un_edf_samples(scale, edf->bytes).step) || fabs(high - low) < 1) {
        un_note(&edf->file.notes, "A signal whose header gives no range is read as stored.");
        *scale = (un_edf_scale){{-full, full - 1}, {-full, full - 1}};
        return UN_OK;
    }
    edf->signal[s].is_sound = !has_comma && -full <= low && low < high && high < full &&
                              low == floor(low) && high == floor(high);
    return UN_OK;
}

static un_status read_signals(un_edf_source *edf, size_t *channels, un_error *err) {
    edf->signal = un_pool_take(edf->file.pool, edf->header.signals, sizeof *edf->signal);
    edf->signal_of = un_pool_take(edf->file.pool, edf->header.signals, sizeof *edf->signal_of);
    if (edf->file.pool->failed) return UN_OUT_OF_MEMORY(err);
    for (size_t s = 0; s < edf->header.signals; s++) {
        un_edf_signal *signal = &edf->signal[s];
        int64_t samples;
        UN_TRY(get_integer(edf, EDF_SAMPLES, s, 1, &samples, err));
        signal->samples = (size_t)samples;
        signal->offset = edf->record_bytes;
        if (__builtin_add_overflow(signal->offset, signal->samples * edf->bytes,
                                   &edf->record_bytes))
            return bad_field(edf, EDF_SAMPLES, s, err);
        signal->is_annotation = un_is_one_of(un_trim(un_edf_get(&edf->header, EDF_LABEL, s)),
                                             "EDF Annotations|BDF Annotations|");
        if (signal->is_annotation) {
            double low, high; /* They mean nothing, but must differ. */
            signal->is_sound =
                un_span_number(un_edf_get(&edf->header, EDF_PHYSICAL_MIN, s), &low) &&
                un_span_number(un_edf_get(&edf->header, EDF_PHYSICAL_MAX, s), &high) && low != high;
            edf->file.extras = "annotations";
            continue;
        }
        UN_TRY(read_scale(edf, s, err));
        edf->signal_of[(*channels)++] = s;
        edf->record_frames = un_common_divisor((uint32_t)edf->record_frames, (uint32_t)samples);
    }
    return UN_OK;
}

static un_status count_records(un_edf_source *edf, un_error *err) {
    enum { SMALL_RECORD = 1 << 20 };
    un_file_source *file = &edf->file;
    int64_t stated, stated_start;
    UN_TRY(get_integer(edf, EDF_RECORDS, 0, -1, &stated, err));
    UN_TRY(get_integer(edf, EDF_HEADER_BYTES, 0, 0, &stated_start, err));
    int64_t each = (int64_t)edf->record_bytes, bytes = file->input->size - edf->data_start;
    if (each == 0 || (stated_start != edf->data_start && bytes % each != 0))
        return bad_field(edf, EDF_HEADER_BYTES, 0, err);
    edf->records = bytes / each;
    if (edf->records == 0 && (stated > 0 || each > SMALL_RECORD))
        return UN_BAD_FILE(file, err,
                           "it holds not one whole record of %" PRId64 " bytes: it was cut short, "
                           "or a number of samples is wrong; copy or export the recording again",
                           each);
    if (stated > edf->records)
        un_source_note_early_end(file, edf->records, stated, "records");
    else if (stated > 0)
        edf->records = stated;
    else if (edf->records)
        un_note(&file->notes, "Its header was never finished; %" PRId64 " record%s read.",
                edf->records, edf->records == 1 ? " was" : "s were");
    if (stated <= edf->records && bytes > edf->records * each)
        un_note(&file->notes, "%" PRId64 " bytes after its last record are left out.",
                bytes - edf->records * each);
    return UN_OK;
}

static un_status describe_channels(un_edf_source *edf, size_t channels, un_error *err) {
    un_file_source *file = &edf->file;
    UN_TRY(un_source_set_channels(file, (int64_t)channels, err));
    for (size_t c = 0; c < channels; c++) {
        size_t s = edf->signal_of[c];
        un_pcm pcm = un_edf_samples(&edf->signal[s].scale, edf->bytes);
        file->channel[c] =
            (un_channel){.label = un_label(file->pool, un_edf_get(&edf->header, EDF_LABEL, s)),
                         .unit = un_label(file->pool, un_edf_get(&edf->header, EDF_UNIT, s)),
                         .per_frame = (uint32_t)(edf->signal[s].samples / edf->record_frames),
                         .step = pcm.step,
                         .zero = pcm.zero};
    }
    un_source_find_markers(file);
    un_layout *layout = &file->source.layout;
    layout->bits = 8 * edf->bytes;
    layout->rate = edf->duration > 0 ? (double)edf->record_frames / edf->duration : 0;
    layout->format = edf->bytes == 3 ? file->extras ? "BDF+" : "BDF"
                     : file->extras  ? "EDF+"
                                     : "EDF";
    return file->pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

un_status un_edf_read_header(un_edf_source *edf, un_error *err) {
    const double shortest = 1e-12;
    size_t channels = 0;
    UN_TRY(load_text(edf, err));
    if (!get_real(&edf->header, EDF_DURATION, 0, &edf->duration) ||
        (edf->duration != 0 && !(edf->duration >= shortest && edf->duration <= LARGEST_NUMBER)))
        return bad_field(edf, EDF_DURATION, 0, err);
    UN_TRY(read_signals(edf, &channels, err));
    UN_TRY(count_records(edf, err));
    return describe_channels(edf, channels, err);
}
