/* Where the header's fields lie, and what may be written in them. */
#include <stdio.h>
#include <string.h>

#include "io/edf/edf.h"

static const struct {
    size_t width;
    const char *name;
} fields[EDF_FIELD_COUNT] = {
    {8, "version"},
    {80, "patient"},
    {80, "recording"},
    {8, "start date"},
    {8, "start time"},
    {8, "header size"},
    {44, "reserved field"},
    {8, "number of records"},
    {8, "record duration"},
    {4, "number of signals"},
    {16, "label"},
    {80, "transducer"},
    {8, "unit"},
    {8, "physical minimum"},
    {8, "physical maximum"},
    {8, "digital minimum"},
    {8, "digital maximum"},
    {80, "prefiltering"},
    {8, "number of samples"},
    {32, "reserved field"},
};

const char *un_edf_field_name(un_edf_field field) { return fields[field].name; }

un_span un_edf_get(const un_edf_header *header, un_edf_field field, size_t signal) {
    const char *at = header->text;
    for (un_edf_field f = 0; f < field; f++)
        at += fields[f].width * (f < EDF_LABEL ? 1 : header->signals);
    if (field >= EDF_LABEL) at += signal * fields[field].width;
    return (un_span){at, at + fields[field].width};
}

bool un_edf_put(un_edf_header *header, un_edf_field field, size_t signal, un_span text) {
    char *to = header->text + (un_edf_get(header, field, signal).start - header->text);
    text = un_trim(text);
    for (size_t i = 0; i < fields[field].width; i++)
        to[i] = text.start < text.end ? un_take_ascii(&text) : ' ';
    return text.start == text.end;
}

un_pcm un_edf_samples(const un_edf_scale *scale, uint32_t bytes) {
    double step =
        (scale->physical[1] - scale->physical[0]) / (scale->digital[1] - scale->digital[0]);
    return (un_pcm){UN_SIGNED, bytes, false, step, scale->physical[0] - scale->digital[0] * step};
}

static const char months[] = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC";
enum { LONG_FIELD = 80, DATE_LENGTH = 11, FIRST_YEAR = 1985, CENTURY = 100 };

/* "X" for unknown, or as "02-MAY-1951". */
static bool is_plus_date(const char *word, size_t length) {
    if (length != DATE_LENGTH) return length == 1 && *word == 'X';
    bool has_month = false;
    for (const char *month = months; *month; month += 3) has_month |= !memcmp(word + 3, month, 3);
    int day = 10 * (word[0] - '0') + word[1] - '0';
    return has_month && strspn(word, "0123456789") == 2 && day >= 1 && day <= 31 &&
           word[2] == '-' && word[6] == '-' && strspn(word + 7, "0123456789") == 4;
}

/* Finds `count` words with single spaces between. */
static bool split_words(const char *text, size_t count, const char **word, size_t *length) {
    for (size_t i = 0; i < count; i++) {
        word[i] = text;
        length[i] = strcspn(text, " ");
        if (length[i] == 0) return false;
        text += length[i] + (text[length[i]] == ' ');
    }
    return true;
}

static void copy_field(const un_edf_header *header, un_edf_field field, char text[LONG_FIELD + 1]) {
    memcpy(text, un_edf_get(header, field, 0).start, LONG_FIELD);
    text[LONG_FIELD] = '\0';
}

/* EDF+ wants a code, a sex, a birth date and a name. Other text moves behind four unknowns. */
static void mend_patient(un_edf_header *header) {
    char old[LONG_FIELD + 1], new[2 * LONG_FIELD];
    const char *word[4];
    size_t length[4];
    copy_field(header, EDF_PATIENT, old);
    if (split_words(old, 4, word, length) && length[1] == 1 && strchr("MFX", *word[1]) &&
        is_plus_date(word[2], length[2]))
        return;
    snprintf(new, sizeof new, "X X X X %s", old);
    un_edf_put(header, EDF_PATIENT, 0, un_span_of(new));
}

/* EDF+ wants "Startdate", the date that the next field gives, and three codes. */
static void mend_recording(un_edf_header *header, const un_start *start) {
    char old[LONG_FIELD + 1], new[2 * LONG_FIELD], date[LONG_FIELD / 2] = "X";
    const char *word[5];
    size_t length[5];
    copy_field(header, EDF_RECORDING, old);
    if (start->year)
        snprintf(date, sizeof date, "%02d-%.3s-%04d", start->day, months + 3 * (start->month - 1),
                 start->year);
    if (!split_words(old, 5, word, length) || strncmp(old, "Startdate ", length[0] + 1) != 0)
        snprintf(new, sizeof new, "Startdate %s X X X %s", date, old);
    else if (length[1] == 1 && *word[1] == 'X')
        return;
    else
        snprintf(new, sizeof new, "Startdate %s %s", date, word[2]);
    un_edf_put(header, EDF_RECORDING, 0, un_span_of(new));
}

void un_edf_put_identity(un_edf_header *header, const un_edf_header *like, const un_start *start,
                         bool is_plus) {
    un_start when = start ? *start : (un_start){0};
    if (when.year < FIRST_YEAR || when.year >= FIRST_YEAR + CENTURY) when.year = 0;
    char text[LONG_FIELD] = "01.01.85"; /* The format's date for none. */
    if (when.year)
        snprintf(text, sizeof text, "%02d.%02d.%02d", when.day, when.month, when.year % CENTURY);
    un_edf_put(header, EDF_DATE, 0, un_span_of(text));
    int seconds = (int)when.seconds;
    snprintf(text, sizeof text, "%02d.%02d.%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    un_edf_put(header, EDF_TIME, 0, un_span_of(text));
    for (un_edf_field field = EDF_PATIENT; field <= EDF_RECORDING; field++)
        un_edf_put(header, field, 0, like ? un_edf_get(like, field, 0) : un_span_of("X"));
    if (!is_plus) return;
    mend_patient(header);
    mend_recording(header, &when);
}
