#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/common.h"

static const double PATIENCE_SECONDS = 0.3, REDRAW_SECONDS = 0.1;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

cli_progress cli_progress_start(bool quiet) {
    return (cli_progress){.next_draw = now() + PATIENCE_SECONDS,
                          .enabled = !quiet && isatty(STDERR_FILENO)};
}

void cli_progress_show(void *context, double share, double seconds_done) {
    static const char bar[] = "##############################";
    cli_progress *progress = context;
    if (!progress->enabled || now() < progress->next_draw) return;
    progress->next_draw = now() + REDRAW_SECONDS;
    progress->drawn = true;
    int width = sizeof bar - 1;
    share = un_clamp(share, 0, 1);
    if (!isnan(share))
        fprintf(stderr, "\r[%-*.*s] %3.0f%%", width, (int)(share * width), bar, 100 * share);
    else if (!isnan(seconds_done))
        fprintf(stderr, "\r%.1f s done", seconds_done);
}

void cli_progress_clear(cli_progress *progress) {
    if (progress->drawn) fputs("\r\033[K", stderr);
    progress->drawn = false;
}
