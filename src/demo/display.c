/* What an experiment shows: tables, sounds and pictures. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "demo/demo.h"
#include "demo/signals.h"
#include "numeric/level.h"
#include "numeric/score.h"
#include "report/media.h"
#include "report/report.h"

void un_demo_row(un_demo *demo, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *rest = un_pool_vformat(&demo->page.pool, format, arguments);
    va_end(arguments);
    while (rest && demo->cell_count < UN_DEMO_CELLS)
        demo->cells[demo->cell_count++] = strsep(&rest, "\t");
    if (demo->columns == 0) demo->columns = demo->cell_count;
}

static int column_width(const un_demo *demo, size_t column) {
    size_t width = 0;
    for (size_t at = column; at < demo->cell_count; at += demo->columns)
        width = un_max(width, strlen(demo->cells[at]));
    return (int)width;
}

static void print_table(un_demo *demo, const char *title) {
    un_text_append(&demo->tables, "\n\n%s", title);
    for (size_t at = 0; at < demo->cell_count; at++) {
        size_t column = at % demo->columns;
        int width = column_width(demo, column);
        un_text_append(&demo->tables, "%s  %*s", column ? "" : "\n", column ? width : -width,
                       demo->cells[at]);
    }
}

/* As a list of objects, whose keys are the headings. */
static void record_table(un_demo *demo, const char *title) {
    un_verdict *verdict = &demo->task->verdict;
    cJSON *table = un_fact_in(verdict, cJSON_GetObjectItem(verdict->facts, "tables"), NULL,
                              cJSON_CreateObject());
    un_fact_in(verdict, table, "title", cJSON_CreateString(title));
    cJSON *rows = un_fact_in(verdict, table, "rows", cJSON_CreateArray()), *row = NULL;
    for (size_t at = demo->columns; at < demo->cell_count; at++) {
        if (at % demo->columns == 0) row = un_fact_in(verdict, rows, NULL, cJSON_CreateObject());
        double number;
        un_fact_in(verdict, row, demo->cells[at % demo->columns],
                   un_parse_number(demo->cells[at], &number) ? cJSON_CreateNumber(number)
                                                             : cJSON_CreateString(demo->cells[at]));
    }
}

void un_demo_table(un_demo *demo, const char *title) {
    if (demo->page.pool.failed) return;
    un_page_table(&demo->page, title, demo->cells, NULL, demo->cell_count / demo->columns,
                  demo->columns);
    print_table(demo, title);
    record_table(demo, title);
    demo->cell_count = demo->columns = 0;
}

void un_demo_play(un_demo *demo, const un_demo_sound *sounds, size_t count) {
    const double file_peak = 0.5;
    double **scaled = un_demo_rows(demo, count), peak = 0;
    if (!scaled) return;
    un_clip clips[UN_DEMO_SOUNDS];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (sounds[i].samples) demo->sounds[kept++] = sounds[i];
    for (size_t i = 0; i < kept; i++)
        peak = fmax(peak, un_peak(demo->sounds[i].samples, demo->count));
    for (size_t i = 0; i < kept; i++) {
        un_demo_sound *sound = &demo->sounds[i];
        un_demo_mix(demo, scaled[i], scaled[i], file_peak / peak, sound->samples);
        sound->samples = scaled[i];
        clips[i] = (un_clip){sound->title, sound->samples};
    }
    if (!un_is_playable(demo->rate)) return;
    un_section_begin(&demo->page, "Listen", "All clips share one volume.");
    un_draw_clips(&demo->page, clips, kept, un_min(demo->count, un_clip_room(count)), demo->rate);
    un_section_end(&demo->page);
}

void un_demo_show(un_demo *demo, const un_trial *trial, const char *title, bool all) {
    UN_MARKUP(&demo->page, "<header>");
    un_page_element(&demo->page, "b", title);
    un_page_element(&demo->page, "p", un_task_verdict(trial->task));
    UN_MARKUP(&demo->page, "</header>");
    un_report_draw(trial->report, &demo->page, all);
}

enum { ERROR_STEPS = 30, FIRST_STEP = 16 };

/* Steps grow with time, so that fast and slow learning both show. */
static size_t step_start(const un_demo *demo, size_t step) {
    double growth = (double)demo->count / FIRST_STEP;
    return step ? un_min(demo->count,
                         (size_t)(FIRST_STEP * pow(growth, ((double)step - 1) / (ERROR_STEPS - 1))))
                : 0;
}

static void measure_errors(const un_demo *demo, const double *estimate, double *db) {
    const double deepest_db = -100;
    double level = un_measure_level(demo->signal, demo->count, demo->task->machine.isa).deviation;
    for (size_t k = 0; k < ERROR_STEPS; k++) {
        size_t from = step_start(demo, k), length = step_start(demo, k + 1) - from;
        double error = un_score(demo->signal + from, estimate + from, length, 0).error_rms;
        db[k] = fmax(20 * log10(error / level), deepest_db);
    }
}

void un_demo_plot_errors(un_demo *demo, const char *title, const un_key *keys,
                         const un_trial *const *trials, size_t count) {
    double db[UN_COLOURS][ERROR_STEPS] = {0}, ms = 1000 / demo->rate;
    un_key shown[UN_COLOURS];
    un_plot plot = {
        .x = {"time (ms)", FIRST_STEP * ms, (double)demo->count * ms, .scale = UN_LOGARITHMIC},
        .y = un_axis_empty("error (dB)"),
        .shape = UN_TALL,
        .keys = shown};
    for (size_t i = 0; i < count; i++) {
        if (!trials[i]->output) continue;
        measure_errors(demo, trials[i]->output, db[plot.key_count]);
        for (size_t k = 0; k < ERROR_STEPS; k++) un_axis_include(&plot.y, db[plot.key_count][k]);
        shown[plot.key_count++] = keys[i];
    }
    un_axis_pad(&plot.y, 0);
    un_section_begin(&demo->page, title,
                     "How far each result is from the clean signal. At 0 dB the error is as strong "
                     "as that signal; lower is better, down to a floor of -100 dB.");
    un_plot_begin(&plot, &demo->page);
    for (size_t i = 0; i < plot.key_count; i++) {
        un_pen pen = un_pen_down(&plot, shown[i].colour, shown[i].stroke);
        for (size_t k = 0; k < ERROR_STEPS; k++)
            un_pen_to(&pen, (double)step_start(demo, k + 1) * ms, db[i][k]);
        un_pen_up(&pen);
    }
    un_plot_end(&plot);
    un_section_end(&demo->page);
}
