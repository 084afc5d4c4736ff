/* Pictures for the jobs that separate and refine sources. */
#include <math.h>

#include "base/common.h"
#include "numeric/score.h"
#include "report/pictures.h"

static void draw_matrix(un_page *page, const char *title, const un_view *down,
                        const un_view *across) {
    enum { MOST_CELLS = (UN_MOST_TRACES + 1) * (UN_MOST_TRACES + 1) };
    const char *cells[MOST_CELLS] = {""};
    double tints[MOST_CELLS] = {0};
    size_t columns = across->count + 1;
    for (size_t c = 0; c < across->count; c++) cells[c + 1] = across->keys[c].name;
    for (size_t r = 0; r < down->count; r++) {
        cells[(r + 1) * columns] = down->keys[r].name;
        for (size_t c = 0; c < across->count; c++) {
            const un_trace *a = down->traces[r], *b = across->traces[c];
            size_t at = (r + 1) * columns + c + 1,
                   count = un_traces_are_in_step(a, b) ? a->excerpt_length : 0;
            double value = un_score(a->excerpt, b->excerpt, count, 0).correlation;
            cells[at] =
                isnan(value) ? "" : un_page_format(page, "%.2f", round(100 * value) / 100 + 0.0);
            tints[at] = fabs(value);
        }
    }
    un_page_table(page, title, cells, tints, down->count + 1, columns);
}

void un_picture_correlations(un_page *page, const un_evidence *evidence) {
    const un_view *inputs = &evidence->inputs, *outputs = &evidence->outputs;
    if (inputs->count == 0 || outputs->count == 0) return;
    un_section_begin(page, "Correlations",
                     un_page_format(page,
                                    "Over %s: 1 or -1 is the same signal, 0 an unrelated one. "
                                    "Sources that are well apart have 0 between them.",
                                    un_excerpt_place(page, inputs->traces[0])));
    UN_MARKUP(page, "<div class=\"row\">");
    draw_matrix(page, "Before", inputs, inputs);
    draw_matrix(page, "After", outputs, outputs);
    draw_matrix(page, "Where each is heard", outputs, inputs);
    UN_MARKUP(page, "</div>");
    un_section_end(page);
}

void un_picture_evolution(un_page *page, const un_evidence *evidence) {
    (void)page, (void)evidence;
}
