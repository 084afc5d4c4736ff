/* What dehum found, in words and as facts. */
#include <math.h>

#include "base/common.h"
#include "jobs/dehum.h"

static const double DRIFTING = 0.001; /* A range of frequency worth telling, over its mean. */
static const double HIGHEST_LEVEL_DB = 150;

static double level_db(const un_hum_family *family) {
    return fmin(10 * log10(family->power / family->rest), HIGHEST_LEVEL_DB);
}

/* A machine's harmonic may lie there too. */
static bool is_mains(const un_hum_plan *plan, const un_hum_family *family) {
    return un_hum_is_mains(plan, family->frequency) && family->fate != UN_HUM_MAY_BE_MEASURED;
}

static void record(const un_dehum_run *run, const un_hum_family *family, cJSON *lines) {
    un_verdict *verdict = &run->outlet.feed->task->verdict;
    double speed_up = run->plan.speed_up, harmonics[UN_HUM_HARMONICS];
    int count = 0;
    for (size_t k = 1; k <= UN_HUM_HARMONICS; k++)
        if (family->has_harmonic[k - 1])
            harmonics[count++] = un_alias((double)k * family->frequency, run->plan.rate) / speed_up;
    cJSON *line = un_fact_in(verdict, lines, NULL, cJSON_CreateObject());
    un_fact_in(verdict, line, "frequency_hz", cJSON_CreateNumber(family->frequency / speed_up));
    un_fact_in(verdict, line, "lowest_hz", cJSON_CreateNumber(family->lowest / speed_up));
    un_fact_in(verdict, line, "highest_hz", cJSON_CreateNumber(family->highest / speed_up));
    un_fact_in(verdict, line, "harmonics_hz", cJSON_CreateDoubleArray(harmonics, count));
    un_fact_in(verdict, line, "level_db", cJSON_CreateNumber(level_db(family)));
    un_fact_in(verdict, line, "mains", cJSON_CreateBool(is_mains(&run->plan, family)));
    un_fact_in(verdict, line, "removed", cJSON_CreateBool(family->fate == UN_HUM_REMOVED));
}

static void describe(const un_hum_plan *plan, const un_hum_family *family, un_text *text) {
    size_t lines = 0, aliases = 0;
    for (size_t k = 1; k <= UN_HUM_HARMONICS; k++) {
        lines += family->has_harmonic[k - 1];
        aliases += family->has_harmonic[k - 1] && (double)k * family->frequency > plan->rate / 2;
    }
    un_text_append(text, "%s at %.5g Hz", is_mains(plan, family) ? "mains hum" : "a line",
                   family->frequency / plan->speed_up);
    if (family->highest - family->lowest > DRIFTING * family->frequency)
        un_text_append(text, " (%.5g to %.5g)", family->lowest / plan->speed_up,
                       family->highest / plan->speed_up);
    if (lines > 1) un_text_append(text, ", %zu harmonics", lines);
    if (aliases) un_text_append(text, ", %zu aliased", aliases);
    double level = round(level_db(family));
    if (level == 0)
        un_text_append(text, ", as strong as the rest");
    else
        un_text_append(text, ", %.0f dB %s the rest", fabs(level), level < 0 ? "below" : "above");
    if (family->has_steps) un_text_append(text, ", with steps in its level");
}

static void say_family(const un_dehum_run *run, const un_hum_family *family) {
    static const char *const reasons[] = {
        [UN_HUM_NOT_ASKED_FOR] = "It was not asked for",
        [UN_HUM_MAY_BE_MEASURED] = "It may be what is being measured",
        [UN_HUM_MAY_BE_A_NOTE] = "It may be a held note or a test signal",
    };
    un_verdict *verdict = &run->outlet.feed->task->verdict;
    un_text text = {0};
    describe(&run->plan, family, &text);
    if (text.failed)
        verdict->failed = true;
    else if (family->fate == UN_HUM_REMOVED)
        un_say(verdict, "Removed %s.%s", text.data,
               run->plan.named || un_hum_is_mains(&run->plan, family->frequency)
                   ? ""
                   : " If it is wanted, --lines mains keeps it.");
    else
        un_say(verdict, "Left %s. %s; --frequency %.4g removes it.", text.data,
               reasons[family->fate], family->frequency / run->plan.speed_up);
    un_text_free(&text);
}

static void say_why_nothing(const un_dehum_run *run) {
    const un_hum_plan *plan = &run->plan;
    un_verdict *verdict = &run->outlet.feed->task->verdict;
    if (!un_hum_is_possible(plan))
        un_say(verdict, "The rate is too low to search for hum. Name a line with --frequency.");
    else if ((double)run->outlet.position < UN_HUM_LEAST_SECONDS * plan->rate)
        un_say(verdict, "The input is too short to tell hum from signal: that takes %.3g seconds.",
               UN_HUM_LEAST_SECONDS * plan->speed_up);
    else if (plan->named)
        un_say(verdict, "No steady line was found near %g Hz.", plan->named / plan->speed_up);
    else
        un_say(verdict, "No %s was found.", run->findings.count ? "mains hum" : "hum or whistle");
    if (plan->named || !un_hum_is_possible(plan)) return;
    for (size_t i = 0; i < UN_COUNT(un_mains_hz); i++)
        if (!un_hum_is_in_view(un_mains_hz[i], plan->rate))
            un_say(verdict,
                   "Hum at %g Hz was not sought: at this rate it falls on %g Hz, where it cannot "
                   "be told from the signal.",
                   un_mains_hz[i], un_alias(un_mains_hz[i], plan->rate));
}

void un_dehum_verdict(const un_dehum_run *run) {
    un_verdict *verdict = &run->outlet.feed->task->verdict;
    const un_hum_findings *findings = &run->findings;
    if (un_outlet_changed(&run->outlet)) {
        un_say(verdict, "The input's power fell by %.2f dB.",
               fmax(0, un_outlet_removed_db(&run->outlet)));
    } else {
        un_say(verdict, "Nothing was removed: the output is the input, unchanged.");
        say_why_nothing(run);
    }
    cJSON *lines = un_fact(verdict, "lines", cJSON_CreateArray());
    for (size_t i = 0; i < findings->count; i++) {
        say_family(run, &findings->families[i]);
        record(run, &findings->families[i], lines);
    }
    un_timeline_fact(&run->track, verdict, "track_hz", false);
}
