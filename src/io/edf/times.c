/* When the recording started, and where a discontinuous one (EDF+D) has its gaps. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "io/edf/edf.h"
#include "io/number.h"

/* A field such as "31.12.99". */
static bool get_three(const un_edf_source *edf, un_edf_field field, int64_t number[3]) {
    const char *text = un_edf_get(&edf->header, field, 0).start;
    for (int i = 0; i < 3; i++)
        if (!un_span_integer((un_span){text + 3 * i, text + 3 * i + 2}, 0, 99, &number[i]))
            return false;
    return true;
}

static void read_start(un_edf_source *edf) {
    enum { FIRST_YEAR = 85 };
    int64_t date[3], time[3];
    un_start *start = &edf->file.start;
    bool has_date =
        get_three(edf, EDF_DATE, date) &&
        un_start_set_date(start, date[2] + (date[2] < FIRST_YEAR ? 2000 : 1900), date[1], date[0]);
    start->known = get_three(edf, EDF_TIME, time) && time[0] < 24 && time[1] < 60 && time[2] < 60;
    if (start->known) start->seconds = (double)(3600 * time[0] + 60 * time[1] + time[2]);
    if (!has_date || !start->known)
        un_note(&edf->file.notes, "Its start date or time is impossible, and counts as unknown.");
}

/* Each record's first annotation gives its start, in seconds after the header's. NaN if not. */
static un_status read_stamp(const un_edf_source *edf, int64_t record, double *stamp,
                            un_error *err) {
    const un_edf_signal *signal = edf->signal;
    while (!signal->is_annotation) signal++;
    char text[UN_NUMBER_BYTES];
    size_t bytes = un_min(sizeof text, signal->samples * edf->bytes);
    int64_t offset =
        edf->data_start + record * (int64_t)edf->record_bytes + (int64_t)signal->offset;
    UN_TRY(un_input_read_exactly(edf->file.input, offset, text, bytes, err));
    if (!un_scan_number((un_span){text, text + bytes}, '.', stamp)) *stamp = NAN;
    return UN_OK;
}

/* Counts the stretches, and lists them if there is a list. A gap is as long as it really was, up to
 * `longest` frames. */
static un_status find_stretches(un_edf_source *edf, double longest, double *gap_frames,
                                un_error *err) {
    double expected = NAN, rate = edf->file.source.layout.rate;
    *gap_frames = 0;
    edf->stretches = 1;
    for (int64_t r = 0; r < edf->records; r++) {
        double stamp;
        UN_TRY(read_stamp(edf, r, &stamp, err));
        double late = rint((stamp - expected) * rate);
        expected = (isnan(stamp) ? expected : stamp) + edf->duration;
        if (isnan(late) || late == 0) continue;
        *gap_frames += un_clamp(late, 1, longest);
        if (edf->stretch)
            edf->stretch[edf->stretches] =
                (un_edf_stretch){r, r * (int64_t)edf->record_frames + (int64_t)*gap_frames};
        edf->stretches++;
    }
    return UN_OK;
}

static un_status read_gaps(un_edf_source *edf, double *gap_frames, un_error *err) {
    un_file_source *file = &edf->file;
    double most =
        un_source_most_gap_frames(file, (double)edf->records * (double)edf->record_frames);
    UN_TRY(find_stretches(edf, INFINITY, gap_frames, err));
    if (edf->stretches == 1) return UN_OK;
    size_t gaps = edf->stretches - 1;
    bool shortened = *gap_frames > most;
    edf->stretch = un_pool_take(file->pool, edf->stretches + 1, sizeof *edf->stretch);
    if (!edf->stretch) return UN_OUT_OF_MEMORY(err);
    un_note(&file->notes,
            "The recording was paused %zu time%s; a pause counts as missing samples%s.", gaps,
            un_plural((int64_t)gaps), shortened ? ", but the longest are shortened" : "");
    return find_stretches(edf, shortened ? ceil(most / (double)gaps) : INFINITY, gap_frames, err);
}

un_status un_edf_read_times(un_edf_source *edf, un_error *err) {
    un_file_source *file = &edf->file;
    read_start(edf);
    double first = 0, gap_frames = 0;
    if (file->extras && edf->records) UN_TRY(read_stamp(edf, 0, &first, err));
    if (first > 0 && first < 1) file->start.seconds += first;

    const char *variant = un_edf_get(&edf->header, EDF_VARIANT, 0).start;
    edf->stretches = 1;
    if (file->extras && file->source.layout.rate > 0 && memcmp(variant + 1, "DF+D", 4) == 0)
        UN_TRY(read_gaps(edf, &gap_frames, err));
    if (!edf->stretch) edf->stretch = un_pool_take(file->pool, 2, sizeof *edf->stretch);
    if (!edf->stretch) return UN_OUT_OF_MEMORY(err);
    file->source.layout.frames = edf->records * (int64_t)edf->record_frames + (int64_t)gap_frames;
    edf->stretch[edf->stretches] = (un_edf_stretch){edf->records, file->source.layout.frames};
    return UN_OK;
}
