/* Reading one header. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "io/number.h"
#include "io/wfdb/wfdb.h"

enum { LARGEST_HEADER = 16 << 20, DEFAULT_RATE = 250, DEFAULT_GAIN = 200 };
static const int64_t LONGEST = INT64_C(1)
                               << 44; /* Frames or bytes; sums of them cannot overflow. */

typedef struct {
    un_wfdb_header *header;
    un_pool *pool;
    un_span line, rest;
    un_error *err;
} parser;

bool un_wfdb_next_line(un_span *line) {
    const char *start = line->end + strspn(line->end, " \t\r\n\x1A");
    *line = (un_span){start, start + strcspn(start, "\r\n")};
    return *start;
}

static bool next_entry(parser *p) {
    while (un_wfdb_next_line(&p->line) && *p->line.start == '#') continue;
    p->rest = un_trim(p->line);
    return *p->line.start;
}

/* Takes the text up to a blank or one of `stops`. */
static un_span take(parser *p, const char *stops) {
    un_span word = {p->rest.start, p->rest.start};
    while (word.end < p->rest.end && !un_is_blank(*word.end) && !strchr(stops, *word.end))
        word.end++;
    p->rest.start = word.end;
    return word;
}

static bool take_sign(parser *p, char sign) {
    bool found = p->rest.start < p->rest.end && *p->rest.start == sign;
    p->rest.start += found;
    return found;
}

static bool has_more(parser *p) {
    p->rest = un_trim(p->rest);
    return p->rest.start < p->rest.end;
}

static un_status bad_field(const parser *p, const char *field, un_span text, const char *remedy) {
    size_t line = 1;
    for (const char *c = p->header->text; c < p->line.start; c++) line += *c == '\n';
    return UN_FAIL(p->err, UN_EDATA, "%s, line %zu: the %s is \"%s\"; %s", p->header->path, line,
                   field, UN_QUOTE(text),
                   remedy ? remedy : "correct the header, or fetch it again");
}

static un_status take_integer(parser *p, const char *field, const char *stops, int64_t least,
                              int64_t most, int64_t *integer) {
    un_span text = take(p, stops);
    return un_span_integer(text, least, most, integer) ? UN_OK : bad_field(p, field, text, NULL);
}

/* A field that may be left out, with all that follow it. */
static un_status take_optional(parser *p, const char *field, int64_t *integer) {
    return has_more(p) ? take_integer(p, field, "", -LONGEST, LONGEST, integer) : UN_OK;
}

/* Only files beside the header are read, whatever a header from elsewhere may name. */
static un_status take_name(parser *p, un_span *name) {
    *name = take(p, "");
    bool is_plain = un_span_length(*name) <= NAME_MAX;
    for (const char *c = name->start; c < name->end; c++)
        is_plain &= *c != '/' && (uint8_t)*c >= ' ';
    if (is_plain) return UN_OK;
    return bad_field(p, "file name", *name, "put the file beside the header, and name no folder");
}

static un_status parse_record_line(parser *p) {
    un_wfdb_header *header = p->header;
    int64_t segments = 0, signals;
    int64_t most_lines = (int64_t)strlen(header->text) / 4 + 1;
    take(p, "/");
    if (take_sign(p, '/'))
        UN_TRY(take_integer(p, "number of segments", "", 1, most_lines, &segments));
    has_more(p);
    UN_TRY(take_integer(p, "number of signals (at most 1024)", "", 0, UN_MAX_CHANNELS, &signals));
    header->segments = (size_t)segments;
    header->signals = (size_t)signals;
    if (!has_more(p)) return UN_OK;
    un_span rate = take(p, "/");
    if (!un_span_number(rate, &header->rate) || !(header->rate > 1e-12 && header->rate < 1e12))
        return bad_field(p, "sampling frequency", rate, NULL);
    header->counter = take(p, "");
    if (has_more(p)) UN_TRY(take_integer(p, "number of samples", "", 0, LONGEST, &header->frames));
    header->started = un_trim(p->rest);
    return UN_OK;
}

/* format[xSAMPLES][:SKEW][+OFFSET] */
static un_status parse_format(parser *p, un_wfdb_signal *signal) {
    int64_t code = -1;
    has_more(p);
    un_span text = take(p, "x:+");
    un_span_integer(text, 0, INT16_MAX, &code);
    signal->format = un_wfdb_find_format(code);
    if (code == 508 || code == 516 || code == 524)
        return bad_field(p, "format", text,
                         "that is FLAC, which is not read: rewrite the record in format 16");
    if (!signal->format && code != 0) return bad_field(p, "format", text, NULL);
    if (strcmp(signal->file, "~") == 0) signal->format = NULL;
    if (take_sign(p, 'x'))
        UN_TRY(take_integer(p, "samples per frame", ":+", 1, UN_WFDB_LARGEST_FRAME,
                            &signal->per_frame));
    if (take_sign(p, ':')) UN_TRY(take_integer(p, "skew", "+", 0, LONGEST, &signal->skew));
    if (take_sign(p, '+')) UN_TRY(take_integer(p, "byte offset", "", 0, LONGEST, &signal->offset));
    return UN_OK;
}

/* gain[(BASELINE)][/UNIT] resolution zero */
static un_status parse_scale(parser *p, un_wfdb_signal *signal) {
    un_wfdb_scale *scale = &signal->scale;
    if (!has_more(p)) return UN_OK;
    un_span gain = take(p, "(/");
    if (!un_span_number(gain, &scale->gain) || (scale->gain != 0 && fabs(scale->gain) < 1e-290))
        return bad_field(p, "gain", gain, NULL);
    if (scale->gain == 0) scale->gain = DEFAULT_GAIN;
    bool has_baseline = take_sign(p, '(');
    if (has_baseline) UN_TRY(take_integer(p, "baseline", ")", -LONGEST, LONGEST, &scale->baseline));
    take_sign(p, ')');
    if (take_sign(p, '/')) signal->unit = take(p, "");
    UN_TRY(take_optional(p, "ADC resolution", &scale->resolution));
    UN_TRY(take_optional(p, "ADC zero", &scale->adc_zero));
    if (!has_baseline) scale->baseline = scale->adc_zero;
    return UN_OK;
}

static un_status parse_signal(parser *p, un_wfdb_signal *signal) {
    un_span name;
    int64_t block_size;
    UN_TRY(take_name(p, &name));
    char *file = un_pool_take(p->pool, un_span_length(name) + 1, 1);
    if (!file) return UN_OUT_OF_MEMORY(p->err);
    *signal = (un_wfdb_signal){.file = memcpy(file, name.start, un_span_length(name)),
                               .per_frame = 1,
                               .scale.gain = DEFAULT_GAIN,
                               .unit = un_span_of("mV"),
                               .channel = -1};
    UN_TRY(parse_format(p, signal));
    UN_TRY(parse_scale(p, signal));
    signal->initial = signal->scale.adc_zero;
    UN_TRY(take_optional(p, "initial value", &signal->initial));
    UN_TRY(take_optional(p, "checksum", &signal->checksum));
    UN_TRY(take_optional(p, "block size", &block_size));
    signal->label = un_trim(p->rest);
    return UN_OK;
}

static un_status parse_segment(parser *p, un_wfdb_header *segment) {
    un_span name;
    UN_TRY(take_name(p, &name));
    has_more(p);
    UN_TRY(take_integer(p, "segment's length", "", 0, LONGEST, &segment->frames));
    if (un_is_one_of(name, "~|")) return UN_OK;
    char path[PATH_MAX];
    un_wfdb_beside(path, p->header->path, name, ".hea");
    segment->path = un_pool_copy(p->pool, path);
    return segment->path ? UN_OK : UN_OUT_OF_MEMORY(p->err);
}

static un_status load_text(un_wfdb_header *header, un_input *input, un_pool *pool, un_error *err) {
    if (input->size > LARGEST_HEADER)
        return UN_FAIL(err, UN_EDATA, "%s is larger than the %d MiB that a header may have",
                       header->path, LARGEST_HEADER >> 20);
    header->text = un_pool_take(pool, (size_t)input->size + 1, 1);
    if (!header->text) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_input_read_exactly(input, 0, header->text, (size_t)input->size, err));
    if (strncmp(header->text, UN_UTF8_MARK, strlen(UN_UTF8_MARK)) == 0)
        header->text += strlen(UN_UTF8_MARK);
    return UN_OK;
}

static un_status missing_lines(const un_wfdb_header *header, const char *what, un_error *err) {
    return UN_FAIL(err, UN_EDATA, "%s lacks %s; correct the header, or fetch it again",
                   header->path, what);
}

un_status un_wfdb_read_header(un_wfdb_header *header, const char *path, un_pool *pool,
                              un_error *err) {
    *header = (un_wfdb_header){.path = path, .rate = DEFAULT_RATE, .frames = -1};
    un_input input;
    UN_TRY(un_wfdb_open_file(&input, path, path, err));
    un_status status = load_text(header, &input, pool, err);
    close(input.descriptor);
    UN_TRY(status);

    parser p = {.header = header, .pool = pool, .line = {header->text, header->text}, .err = err};
    if (!next_entry(&p)) return missing_lines(header, "its record line", err);
    UN_TRY(parse_record_line(&p));
    size_t lines = header->segments ? header->segments : header->signals;
    if (header->segments)
        header->segment = un_pool_take(pool, lines, sizeof *header->segment);
    else
        header->signal = un_pool_take(pool, lines, sizeof *header->signal);
    if (!header->segment && !header->signal) return UN_OUT_OF_MEMORY(err);
    for (size_t i = 0; i < lines; i++) {
        if (!next_entry(&p)) return missing_lines(header, "a line for each signal or segment", err);
        UN_TRY(header->segment ? parse_segment(&p, &header->segment[i])
                               : parse_signal(&p, &header->signal[i]));
    }
    return UN_OK;
}

/* [[hours:]minutes:]seconds day/month/year */
un_start un_wfdb_start(const un_wfdb_header *header) {
    const double day_seconds = 86400;
    parser p = {.rest = header->started};
    un_start start = {0};
    if (!has_more(&p)) return start;
    do {
        double part;
        if (!un_span_number(take(&p, ":"), &part)) return (un_start){0};
        start.seconds = 60 * start.seconds + part;
    } while (take_sign(&p, ':'));
    if (!(start.seconds >= 0 && start.seconds < day_seconds)) return (un_start){0};
    start.known = true;
    int64_t date[3] = {0};
    for (int i = 0; i < 3 && has_more(&p); i++, take_sign(&p, '/'))
        un_span_integer(take(&p, "/"), 0, INT16_MAX, &date[i]);
    un_start_set_date(&start, date[2], date[1], date[0]);
    return start;
}
