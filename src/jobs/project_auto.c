/* unnoise project with no method flag. */
#include <inttypes.h>

#include "base/common.h"
#include "jobs/project.h"
#include "projective/auto/automatic.h"

enum { SEGMENT = 1 << 14, MARGIN = 256, FADE = 128 };

static const char *const outcomes[] = {"cleaned", "no_structure", "no_noise", "too_short"};

typedef struct {
    un_feed *feed;
    un_segment_method method;
    un_project_findings *totals;
    double frames; /* That the totals cover. */
} job;

static un_status process(void *context, const un_segment *segment, uint32_t part, uint32_t worker,
                         un_error *err) {
    (void)worker;
    const job *j = context;
    un_series series = un_project_series(j->feed, &j->method, segment, part);
    return un_automatic_filter(&series, (un_project_findings *)segment->findings + part, err);
}

/* A channel's outcome is the first in their order that any segment had. */
static void gather(void *context, const un_segment *segment) {
    job *j = context;
    double frames = (double)(segment->to - segment->from), share = frames / (j->frames += frames);
    for (uint32_t t = 0; t < j->feed->targets; t++) {
        const un_project_findings *found = (const un_project_findings *)segment->findings + t;
        un_project_findings *total = &j->totals[t];
        total->outcome = (uint32_t)un_min(total->outcome, found->outcome);
        total->coloured |= found->coloured;
        total->impulses += found->impulses;
        total->noise_level =
            hypot(total->noise_level * sqrt(1 - share), found->noise_level * sqrt(share));
    }
}

static void tell_channel(const job *j, const un_outlet *outlet, uint32_t target) {
    un_verdict *verdict = &j->feed->task->verdict;
    const un_project_findings *found = &j->totals[target];
    cJSON *facts = un_project_channel_facts(outlet, target);
    un_fact_in(verdict, facts, "outcome", cJSON_CreateString(outcomes[found->outcome]));
    un_fact_in(verdict, facts, "noise_rms", cJSON_CreateNumber(found->noise_level));
    un_fact_in(verdict, facts, "noise_is_coloured", cJSON_CreateBool(found->coloured != 0));
    un_fact_in(verdict, facts, "impulses", cJSON_CreateNumber((double)found->impulses));

    uint32_t channel = j->feed->channel_of[target];
    const char *unit = j->feed->primary->layout.channel[channel].unit;
    un_text *words = &verdict->words;
    un_say(verdict, "Channel %u: ", channel + 1);
    if (found->outcome == UN_PROJECT_TOO_SHORT)
        un_text_append(words, "too short to learn from; it needs a run of %d samples",
                       UN_AUTOMATIC_LEAST_FRAMES);
    else if (found->outcome == UN_PROJECT_NO_NOISE)
        un_text_append(words, "clean, with no noise that can be told from the signal");
    else
        un_text_append(words, "%s %.3g%s%s RMS",
                       found->outcome == UN_PROJECT_NO_STRUCTURE
                           ? "no structure found above noise of"
                       : found->coloured ? "coloured noise of"
                                         : "white noise of",
                       found->noise_level, unit ? " " : "", unit ? unit : "");
    if (found->impulses || found->outcome == UN_PROJECT_CLEANED)
        un_text_append(words, "; %" PRIu64 " impulse%s repaired.", found->impulses,
                       un_plural(found->impulses));
    else
        un_text_append(words, ". It is left unchanged.");
}

un_status un_project_automatic(un_outlet *outlet, un_project_settings *settings, un_error *err) {
    un_feed *feed = outlet->feed;
    job j = {.feed = feed,
             .method = {.length = SEGMENT,
                        .margin = MARGIN,
                        .fade = FADE,
                        .process = process,
                        .gather = gather,
                        .context = &j,
                        .parts = feed->targets,
                        .findings_size = sizeof(un_project_findings)},
             .totals = un_pool_take(&feed->task->pool, feed->targets, sizeof *j.totals)};
    if (!j.totals) return UN_OUT_OF_MEMORY(err);
    for (uint32_t t = 0; t < feed->targets; t++) j.totals[t].outcome = UN_PROJECT_TOO_SHORT;
    UN_TRY(un_run_segments(outlet, &j.method, err));
    UN_TRY(un_project_finish(outlet, "auto", err));
    for (uint32_t t = 0; t < feed->targets; t++) tell_channel(&j, outlet, t);
    settings->findings = j.totals;
    return UN_OK;
}
