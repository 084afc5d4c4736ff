#include "jobs/cancel_findings.h"

#include <math.h>
#include <stdio.h>

#include "base/common.h"
#include "jobs/cancel.h"

static const double IN_USE = 0.05; /* Of the time. A filter used less may have won by chance. */
static const double LEAST_DRIFT_PPM = 10; /* Below this the estimate may be its own wander. */
static const double TELLING_DROP_DB = 0.5, FAINT_DROP_DB = 0.05;
enum { MOST_DELAYS_TOLD = 4 };

void un_cancel_note(un_cancel_findings *findings, const un_canceller_findings *part,
                    const un_delay *delays, double time) {
    findings->time += time;
    findings->short_time += time * part->short_share;
    findings->long_time += time * part->long_share;
    findings->drop_sum += time * part->mean_drop_db;
    findings->drift_sum += time * part->long_share * part->drift_ppm;
    if (part->long_share > IN_USE) findings->length = un_max(findings->length, part->length);
    for (uint32_t r = 0; r < findings->references; r++)
        if (!findings->delays[r].found && part->short_share + part->long_share > IN_USE)
            findings->delays[r] = delays[r];
}

static void tell_delay(un_verdict *verdict, const char *subject, ptrdiff_t lag, double rate) {
    if (lag == 0)
        un_say(verdict, "%s is in step with the primary.", subject);
    else
        un_say(verdict, "%s hears the noise %.4g ms (%td sample%s) %s the primary.", subject,
               1e3 * fabs((double)lag) / rate, lag < 0 ? -lag : lag,
               lag == 1 || lag == -1 ? "" : "s", lag > 0 ? "before" : "after");
}

static void tell_delays(const un_cancel_findings *findings, un_verdict *verdict, double rate) {
    cJSON *list = un_fact(verdict, "delays_samples", cJSON_CreateArray());
    for (uint32_t r = 0; r < findings->references; r++) {
        un_delay delay = findings->delays[r];
        un_fact_in(verdict, list, NULL, cJSON_CreateNumber(delay.found ? (double)delay.lag : NAN));
        char subject[32] = "The reference";
        if (findings->references > 1) snprintf(subject, sizeof subject, "Reference %u", r + 1);
        if (delay.found && findings->references <= MOST_DELAYS_TOLD)
            tell_delay(verdict, subject, delay.lag, rate);
    }
}

static void tell_filter(const un_cancel_findings *findings, bool by_chance, un_verdict *verdict,
                        double rate) {
    bool used = !by_chance && findings->short_time + findings->long_time > IN_USE * findings->time;
    bool is_long = used && findings->long_time > findings->short_time;
    double length = is_long ? (double)findings->length / rate : NAN;
    double drift = is_long ? findings->drift_sum / findings->long_time : NAN;
    un_fact(verdict, "filter", cJSON_CreateString(is_long ? "long" : used ? "short" : "none"));
    un_fact(verdict, "filter_length_s", cJSON_CreateNumber(length));
    un_fact(verdict, "drift_ppm", cJSON_CreateNumber(drift));
    if (fabs(drift) >= LEAST_DRIFT_PPM)
        un_say(verdict, "The two clocks differ by about %.0f ppm, which was followed.",
               fabs(drift));
    if (is_long)
        un_say(verdict, "The noise's path was modelled over %.0f ms.", 1e3 * length);
    else if (used)
        un_say(verdict, "The noise couples directly, with no echo to speak of.");
}

/* Returns true if the references explained little. A later stage lowers the power too, so then only
 * the canceller's own drop can tell. */
static bool tell_removed(const un_cancel_findings *findings, const un_outlet *outlet) {
    un_verdict *verdict = &outlet->feed->task->verdict;
    double drop = findings->time > 0 ? findings->drop_sum / findings->time : 0;
    double removed = un_outlet_removed_db(outlet);
    double most = un_outlet_channel_removed_db(outlet, un_outlet_extreme_channel(outlet, 1));
    un_fact(verdict, "mean_drop_db", cJSON_CreateNumber(drop));
    if (drop < TELLING_DROP_DB || removed < 0 || most >= TELLING_DROP_DB) {
        bool little = un_cancel_say_removed(outlet);
        return outlet->stages ? drop < FAINT_DROP_DB : little && drop < TELLING_DROP_DB;
    }
    un_say(verdict,
           "Removed noise far weaker than the wanted signal: the primary's power fell by %.2f dB, "
           "but its level by %.1f dB on average over time and frequency.",
           removed, drop);
    return false;
}

void un_cancel_tell(const un_cancel_findings *findings, const un_outlet *outlet, bool stream) {
    un_verdict *verdict = &outlet->feed->task->verdict;
    double rate = outlet->feed->rate;
    bool little = tell_removed(findings, outlet);
    tell_delays(findings, verdict, rate);
    /* On a file, a filter that gains no more than chance is not applied at all. */
    tell_filter(findings, little && stream, verdict, rate);
    if (little)
        un_say(verdict,
               "The reference explains little of the primary. Check that it hears the same "
               "noise, and the order of the inputs: the primary comes first.");
    else if (findings->references == 1 && findings->delays[0].lag < 0)
        un_say(verdict,
               "A reference usually hears the noise first. If both were recorded together, "
               "check the order of the inputs: the primary comes first.");
    if (little && stream) un_say(verdict, "If the reference comes late, run without --stream.");
}
