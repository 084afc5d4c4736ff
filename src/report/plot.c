#include "report/plot.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "report/media.h"

enum { GRID = 2000 }; /* Paths are written in whole numbers, on a square of this side. */
enum { X_TICKS = 7, PHONE_LETTERS = 35 }; /* Letters that fit under a plot on a phone. */
enum { MARGIN_LETTERS = 7 };              /* And to the left of it, at least. */

static const char *const strokes[] = {"line", "curve", "faint", "dots", "marks", "nodes", "bars"};
static const struct {
    const char *name;
    int ticks;
} shapes[] = {{"strip", 4}, {"low", 6}, {"tall", 7}, {"square", X_TICKS}};

static void begin_path(un_page *page, unsigned colour, un_stroke stroke) {
    UN_MARKUP(page, "<path class=\"%s s%u\" d=\"", strokes[stroke], colour % UN_COLOURS);
}

static void write_caption(const un_plot *plot) {
    un_page *page = plot->page;
    UN_MARKUP(page, "<figcaption>");
    if (plot->title) un_page_element(page, "b", plot->title);
    if (plot->y.title) un_page_element(page, "span", plot->y.title);
    for (const un_key *key = plot->keys; key && key < plot->keys + plot->key_count; key++) {
        bool is_point = key->stroke >= UN_DOTS && key->stroke <= UN_NODES;
        UN_MARKUP(page, " <span class=\"key\"><svg>");
        begin_path(page, key->colour, is_point ? UN_NODES : key->stroke);
        UN_MARKUP(page, "%s\" style=\"stroke-width:%dpx;opacity:1\"/></svg>",
                  is_point ? "M18 5h0" : "M1 5H25",
                  !is_point                ? 2
                  : key->stroke == UN_DOTS ? 3
                                           : 8);
        un_page_text(page, key->name);
        UN_MARKUP(page, "</span>");
    }
    UN_MARKUP(page, "</figcaption>");
}

static size_t longest_label(const un_axis *axis, int most) {
    un_tick ticks[UN_MOST_TICKS];
    size_t longest = 0, count = un_axis_ticks(axis, most, ticks);
    for (size_t i = 0; i < count; i++) longest = un_max(longest, strlen(ticks[i].label));
    return longest;
}

static void draw_x_axis(const un_plot *plot) {
    un_page *page = plot->page;
    un_tick ticks[UN_MOST_TICKS];
    size_t room = PHONE_LETTERS / (longest_label(&plot->x, X_TICKS) + 1);
    size_t count = un_axis_ticks(&plot->x, (int)un_min(X_TICKS, un_max(room, 2)), ticks);
    for (const un_tick *tick = ticks; tick < ticks + count; tick++) {
        double at = 100 * tick->share;
        UN_MARKUP(page, "<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", at, at);
        if (!plot->x.title) continue;
        UN_MARKUP(page,
                  "<text x=\"%.2f%%\" y=\"100%%\" dy=\"1.3em\" text-anchor=\"middle\">%s</text>",
                  at, tick->label);
    }
    if (!plot->x.title) return;
    UN_MARKUP(page, "<text x=\"50%%\" y=\"100%%\" dy=\"2.7em\" text-anchor=\"middle\">");
    un_page_text(page, plot->x.title);
    UN_MARKUP(page, "</text>");
}

static void draw_y_axis(const un_plot *plot) {
    un_tick ticks[UN_MOST_TICKS];
    size_t count = un_axis_ticks(&plot->y, shapes[plot->shape].ticks, ticks);
    for (const un_tick *tick = ticks; tick < ticks + count; tick++) {
        double at = 100 * (1 - tick->share);
        UN_MARKUP(plot->page,
                  "<line class=\"grid\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
                  "<text x=\"-5\" y=\"%.2f%%\" dy=\".35em\" text-anchor=\"end\">%s</text>",
                  at, at, at, tick->label);
    }
}

void un_plot_begin(un_plot *plot, un_page *page) {
    plot->page = page;
    UN_MARKUP(page, "<figure>");
    write_caption(plot);
    size_t margin = un_max(MARGIN_LETTERS, longest_label(&plot->y, shapes[plot->shape].ticks));
    if (!plot->x.title && !plot->y.title) margin = 0;
    UN_MARKUP(page, "<div class=\"frame%s\" style=\"padding-left:%zuch\">",
              plot->x.title ? " titled" : "", margin);
    UN_MARKUP(page, "<svg class=\"plot %s\" role=\"img\" aria-label=\"", shapes[plot->shape].name);
    un_page_text(page, plot->title ? plot->title : plot->y.title ? plot->y.title : "Diagram");
    UN_MARKUP(page, "\">");
    if (!plot->x.title && !plot->y.title) return;
    draw_x_axis(plot);
    draw_y_axis(plot);
    UN_MARKUP(page, "<rect class=\"grid\" width=\"100%%\" height=\"100%%\"/>");
}

void un_plot_end(const un_plot *plot) { UN_MARKUP(plot->page, "</svg></div></figure>\n"); }

un_pen un_pen_down(const un_plot *plot, unsigned colour, un_stroke stroke) {
    UN_MARKUP(plot->page, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">", GRID, GRID);
    begin_path(plot->page, colour, stroke);
    return (un_pen){.plot = plot, .stroke = stroke};
}

/* What lies outside the plot is clipped, so it need only stay a number. */
static long on_grid(double share) { return lround(GRID * un_clamp(share, -1, 2)); }

void un_pen_to(un_pen *pen, double x, double y) {
    const un_plot *plot = pen->plot;
    double across = un_axis_share(&plot->x, x), down = 1 - un_axis_share(&plot->y, y);
    if (!isfinite(across) || !isfinite(down)) {
        un_pen_lift(pen);
        return;
    }
    UN_MARKUP(plot->page, "%c%ld %ld", pen->touching ? 'L' : 'M', on_grid(across), on_grid(down));
    if (pen->stroke == UN_BARS)
        UN_MARKUP(plot->page, "V%ld", on_grid(1 - un_axis_share(&plot->y, 0)));
    else if (!pen->touching)
        UN_MARKUP(plot->page, "h0"); /* So that a point on its own is seen. */
    pen->touching = pen->stroke < UN_DOTS;
}

void un_pen_lift(un_pen *pen) { pen->touching = false; }

void un_pen_up(const un_pen *pen) { UN_MARKUP(pen->plot->page, "\"/></svg>"); }

void un_plot_label(const un_plot *plot, double x, double y, const char *text) {
    double across = un_axis_share(&plot->x, x), down = 1 - un_axis_share(&plot->y, y);
    if (!isfinite(across) || !isfinite(down)) return;
    UN_MARKUP(
        plot->page,
        "<text class=\"label\" x=\"%.2f%%\" y=\"%.2f%%\" dy=\".35em\" text-anchor=\"middle\">",
        100 * across, 100 * down);
    un_page_text(plot->page, text);
    UN_MARKUP(plot->page, "</text>");
}

void un_plot_image(const un_plot *plot, const uint8_t *shades, size_t width, size_t height) {
    UN_MARKUP(plot->page,
              "<image width=\"100%%\" height=\"100%%\" preserveAspectRatio=\"none\" href=\"");
    un_embed_image(plot->page, shades, width, height);
    UN_MARKUP(plot->page, "\"/>");
}
