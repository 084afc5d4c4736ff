/* unnoise score: the signals of a file, scored against those of the clean one. */
#ifndef UN_JOBS_SCORE_H
#define UN_JOBS_SCORE_H

#include "jobs/task.h"
#include "numeric/score.h"

/* A channel of the clean file, and how its match in each of the others compares with it. */
typedef struct {
    uint32_t channel, estimate_channel; /* From 0. */
    const char *label;                  /* Or NULL. */
    un_scores estimate, noisy;
} un_channel_scores;

/* Says the scores in words and as facts. `noisy` is whether there was a noisy file. */
void un_score_tell(un_verdict *verdict, const un_channel_scores *channels, size_t count,
                   bool noisy);

#endif
