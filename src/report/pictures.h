/* Each job's own picture. One whose facts or signals are missing is left out. */
#ifndef UN_REPORT_PICTURES_H
#define UN_REPORT_PICTURES_H

#include "base/json.h"
#include "report/views.h"

/* What there is to draw from. */
typedef struct {
    const cJSON *facts;
    un_view pair;              /* Before and after, for a job that cleans a channel. */
    un_view inputs, outputs;   /* For one that turns several channels into others. */
    const un_trace *reference; /* The first, if the job has one at the pair's rate; or NULL. */
} un_evidence;

typedef void un_picture_fn(un_page *page, const un_evidence *evidence);

/* filter_pictures.c */
un_picture_fn un_picture_learning, un_picture_lines, un_picture_phase_portrait;
un_picture_fn un_draw_removal_by_channel; /* For any job that cleaned more than one. */
/* path_picture.c */
un_picture_fn un_picture_path;
/* source_pictures.c */
un_picture_fn un_picture_correlations, un_picture_evolution;

/* One plot of a filter, whose first tap is for `first_lag`. `title` may be NULL. */
void un_draw_taps(un_page *page, const double *taps, size_t count, const char *title,
                  double first_lag);

#endif
