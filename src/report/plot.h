/* The primitives that every picture is drawn with. A plot stretches to the width of the screen,
 * while its text and strokes keep their size. */
#ifndef UN_REPORT_PLOT_H
#define UN_REPORT_PLOT_H

#include "report/axis.h"
#include "report/page.h"

typedef enum { UN_STRIP, UN_LOW, UN_TALL, UN_SQUARE } un_plot_shape;

/* Lines join their points; dots, marks and nodes, each larger, do not; a bar rises from zero.
 * Curves also differ in their dashes, for when there are too many to tell apart by colour. */
typedef enum { UN_LINE, UN_CURVE, UN_FAINT, UN_DOTS, UN_MARKS, UN_NODES, UN_BARS } un_stroke;

/* Colours, in the order in which to use them. */
enum { UN_BEFORE, UN_AFTER, UN_THIRD, UN_FOURTH, UN_GREY, UN_SIXTH, UN_SEVENTH, UN_COLOURS = 8 };

typedef struct {
    const char *name;
    unsigned colour;
    un_stroke stroke;
} un_key;

typedef struct {
    const char *title; /* May be NULL. */
    un_axis x, y;
    un_plot_shape shape;
    const un_key *keys; /* The legend. */
    size_t key_count;
    un_page *page; /* Set by un_plot_begin. */
} un_plot;

void un_plot_begin(un_plot *plot, un_page *page);
void un_plot_end(const un_plot *plot);

/* One pen draws at a time. */
typedef struct {
    const un_plot *plot;
    un_stroke stroke;
    bool touching;
} un_pen;

un_pen un_pen_down(const un_plot *plot, unsigned colour, un_stroke stroke);
void un_pen_to(un_pen *pen, double x, double y); /* A gap breaks the line. */
void un_pen_lift(un_pen *pen);
void un_pen_up(const un_pen *pen);

/* Text centred on a point. */
void un_plot_label(const un_plot *plot, double x, double y, const char *text);
/* Fills the plot. `shades` holds the rows from the bottom up. */
void un_plot_image(const un_plot *plot, const uint8_t *shades, size_t width, size_t height);

#endif
