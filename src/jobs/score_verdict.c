/* What unnoise score says. */
#include <math.h>

#include "jobs/score.h"

enum { SNR, SI_SDR, SEGMENTAL, CORRELATION, NOISY_SNR, GAIN, FACTOR, FIGURES };
static const struct {
    const char *key, *name, *unit;
    int decimals;
} figures[FIGURES] = {
    {"snr_db", "SNR", " dB", 2},
    {"si_sdr_db", "SI-SDR", " dB", 2},
    {"segmental_snr_db", "segmental SNR", " dB", 2},
    {"correlation", "correlation", "", 4},
    {"noisy_snr_db", "noisy SNR", " dB", 2},
    {"snr_gain_db", "SNR gain", " dB", 2},
    {"noise_reduction_factor", "noise reduction factor", "", 2},
};

static const double WRONG_GAIN_DB = 6, UNRELATED_DB = -10;

static void list_figures(const un_channel_scores *channel, double values[FIGURES]) {
    values[SNR] = channel->estimate.snr_db;
    values[SI_SDR] = channel->estimate.si_sdr_db;
    values[SEGMENTAL] = channel->estimate.segmental_snr_db;
    values[CORRELATION] = channel->estimate.correlation;
    values[NOISY_SNR] = channel->noisy.snr_db;
    values[GAIN] = channel->estimate.snr_db - channel->noisy.snr_db;
    values[FACTOR] = un_noise_reduction_factor(&channel->noisy, &channel->estimate);
}

/* Over the channels that have the figure. Opposite signs must not cancel in a correlation. */
static void average_figures(const un_channel_scores *channels, size_t count,
                            double means[FIGURES]) {
    double sums[FIGURES] = {0}, known[FIGURES] = {0}, values[FIGURES];
    for (size_t c = 0; c < count; c++) {
        list_figures(&channels[c], values);
        if (count > 1) values[CORRELATION] = fabs(values[CORRELATION]);
        for (int f = 0; f < FIGURES; f++)
            if (!isnan(values[f])) sums[f] += values[f], known[f]++;
    }
    for (int f = 0; f < FIGURES; f++) means[f] = sums[f] / known[f];
}

static void record_figures(un_verdict *verdict, cJSON *facts, const double *values, int count) {
    for (int f = 0; f < count; f++)
        un_fact_in(verdict, facts, figures[f].key, cJSON_CreateNumber(values[f]));
}

/* Goes on with the line that was begun. */
static void say_figures(un_verdict *verdict, const double *values, int count) {
    for (int f = 0; f < count; f++) {
        un_text_append(&verdict->words, "%s%s ",
                       f == 0           ? ""
                       : f == NOISY_SNR ? "; "
                                        : ", ",
                       figures[f].name);
        if (isnan(values[f]))
            un_text_append(&verdict->words, "undefined");
        else
            un_text_append(&verdict->words, "%.*f%s", figures[f].decimals, values[f],
                           figures[f].unit);
    }
    un_text_append(&verdict->words, ".");
}

static void tell_channel(un_verdict *verdict, cJSON *list, const un_channel_scores *channel,
                         bool in_words, int figure_count) {
    cJSON *facts = un_fact_in(verdict, list, NULL, cJSON_CreateObject());
    un_fact_in(verdict, facts, "channel", cJSON_CreateNumber(channel->channel + 1));
    if (channel->label) un_fact_in(verdict, facts, "label", cJSON_CreateString(channel->label));
    un_fact_in(verdict, facts, "estimate_channel",
               cJSON_CreateNumber(channel->estimate_channel + 1));
    double values[FIGURES];
    list_figures(channel, values);
    record_figures(verdict, facts, values, figure_count);
    if (!in_words) return;
    un_say(verdict, "Channel %u", channel->channel + 1);
    if (channel->label) un_text_append(&verdict->words, " (%s)", channel->label);
    if (channel->estimate_channel != channel->channel)
        un_text_append(&verdict->words, ", matched to the estimate's channel %u",
                       channel->estimate_channel + 1);
    un_text_append(&verdict->words, ": ");
    say_figures(verdict, values, figure_count);
}

void un_score_tell(un_verdict *verdict, const un_channel_scores *channels, size_t count,
                   bool noisy) {
    int figure_count = noisy ? FIGURES : NOISY_SNR;
    double means[FIGURES];
    average_figures(channels, count, means);
    if (count > 1) un_say(verdict, "Mean of %zu channels: ", count);
    say_figures(verdict, means, figure_count);
    record_figures(verdict, verdict->facts, means, figure_count);
    cJSON *list = un_fact(verdict, "channels", cJSON_CreateArray());
    bool in_words = count > 1 || channels[0].estimate_channel != channels[0].channel;
    for (size_t c = 0; c < count; c++)
        tell_channel(verdict, list, &channels[c], in_words, figure_count);

    if (means[SI_SDR] < UNRELATED_DB)
        un_say(verdict, "The two are barely related. A shift in time has that effect: the scores "
                        "compare them sample by sample.");
    else if (means[SI_SDR] > fmax(0, means[SNR]) + WRONG_GAIN_DB)
        un_say(verdict,
               "Much of the error is a wrong gain, sign or offset, which SI-SDR forgives.");
}
