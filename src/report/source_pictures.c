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

static void draw_fitness(un_page *page, const cJSON *fitness) {
    static const un_key keys[] = {{"mean", UN_BEFORE, UN_LINE}, {"best", UN_AFTER, UN_CURVE}};
    const cJSON *generations = un_item(fitness, "generation"), *item;
    if (cJSON_GetArraySize(generations) < 2) return;
    un_plot plot = {.x = {.title = "generation", .whole = true},
                    .y = {.title = "fitness (lower is better)"},
                    .shape = UN_TALL,
                    .keys = keys,
                    .key_count = UN_COUNT(keys)};
    cJSON_ArrayForEach(item, generations) un_axis_include(&plot.x, cJSON_GetNumberValue(item));
    for (size_t i = 0; i < UN_COUNT(keys); i++)
        cJSON_ArrayForEach(item, un_item(fitness, keys[i].name))
            un_axis_include(&plot.y, cJSON_GetNumberValue(item));
    un_axis_pad(&plot.y, 0);
    un_section_begin(page, "Fitness by generation",
                     "A network's fitness is its error, where the best linear map's is 1, plus a "
                     "small price for each neuron that it uses.");
    un_plot_begin(&plot, page);
    for (size_t i = 0; i < UN_COUNT(keys); i++) {
        un_pen pen = un_pen_down(&plot, keys[i].colour, keys[i].stroke);
        const cJSON *generation = generations->child;
        cJSON_ArrayForEach(item, un_item(fitness, keys[i].name)) {
            un_pen_to(&pen, cJSON_GetNumberValue(generation), cJSON_GetNumberValue(item));
            generation = generation ? generation->next : NULL;
        }
        un_pen_up(&pen);
    }
    un_plot_end(&plot);
    un_section_end(page);
}

/* Layers lie at heights 0, 1 and 2, with their nodes spread from 0 to 1. */
enum { INPUTS, NEURONS, OUTPUTS, LAYERS };

static double place(int node, int count) { return (node + 0.5) / count; }

/* `weights` has a row for each node of `layer`, and a column for each of the layer below. */
static void draw_links(const un_plot *plot, const cJSON *weights, const int *sizes, int layer,
                       double sign, const un_key *key) {
    un_pen pen = un_pen_down(plot, key->colour, key->stroke);
    for (int to = 0; to < sizes[layer]; to++) {
        for (int from = 0; from < sizes[layer - 1]; from++) {
            const cJSON *weight = cJSON_GetArrayItem(cJSON_GetArrayItem(weights, to), from);
            if (!(sign * cJSON_GetNumberValue(weight) > 0)) continue;
            un_pen_to(&pen, place(from, sizes[layer - 1]), layer - 1);
            un_pen_to(&pen, place(to, sizes[layer]), layer);
            un_pen_lift(&pen);
        }
    }
    un_pen_up(&pen);
}

static void draw_nodes(const un_plot *plot, const cJSON *active, const int *sizes, bool used,
                       const un_key *key) {
    un_pen pen = un_pen_down(plot, key->colour, key->stroke);
    for (int layer = 0; layer < LAYERS; layer++)
        for (int node = 0; node < sizes[layer]; node++)
            if (used == (layer != NEURONS || cJSON_IsTrue(cJSON_GetArrayItem(active, node))))
                un_pen_to(&pen, place(node, sizes[layer]), layer);
    un_pen_up(&pen);
}

static void draw_network(un_page *page, const cJSON *network) {
    static const un_key keys[] = {{"positive weight", UN_AFTER, UN_FAINT},
                                  {"negative weight", UN_BEFORE, UN_FAINT},
                                  {"in use", UN_GREY, UN_NODES},
                                  {"switched off", UN_GREY, UN_DOTS}};
    const double label_gap = 0.2;
    const cJSON *active = un_item(network, "active");
    const cJSON *weights[] = {NULL, un_item(network, "hidden_weights"),
                              un_item(network, "output_weights")};
    const int sizes[] = {cJSON_GetArraySize(un_item(network, "whitening")),
                         cJSON_GetArraySize(active), cJSON_GetArraySize(weights[OUTPUTS])};
    if (sizes[NEURONS] == 0) return;
    un_plot plot = {.x = {.high = 1},
                    .y = {.low = OUTPUTS + 1.5 * label_gap, .high = INPUTS - 1.5 * label_gap},
                    .shape = UN_TALL,
                    .keys = keys,
                    .key_count = UN_COUNT(keys)};
    un_section_begin(page, "The network that survived",
                     "Signals flow downwards, through a row of neurons. Each input also feeds each "
                     "output directly, which is not drawn.");
    un_plot_begin(&plot, page);
    for (int layer = NEURONS; layer < LAYERS; layer++) {
        draw_links(&plot, weights[layer], sizes, layer, 1, &keys[0]);
        draw_links(&plot, weights[layer], sizes, layer, -1, &keys[1]);
    }
    draw_nodes(&plot, active, sizes, true, &keys[2]);
    draw_nodes(&plot, active, sizes, false, &keys[3]);
    un_plot_label(&plot, 0.5, INPUTS - label_gap, "inputs: the estimates, whitened");
    un_plot_label(&plot, 0.5, OUTPUTS + label_gap, "outputs: the refined sources");
    un_plot_end(&plot);
    un_section_end(page);
}

void un_picture_evolution(un_page *page, const un_evidence *evidence) {
    draw_fitness(page, un_item(evidence->facts, "fitness"));
    draw_network(page, un_item(evidence->facts, "network"));
}
