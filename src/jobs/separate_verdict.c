/* What separate tells of its findings. */
#include "jobs/separate.h"

enum { MOST_LISTED = 6, LARGEST_MATRIX = 64 };
static const double LONGEST_DRY_FRAME = 0.1; /* Seconds. A room needs longer ones. */
enum { FRAMES_PER_WEIGHT = 10 }; /* With fewer, chance alone makes components look independent. */

/* The number that the user knows a target by. */
static uint32_t number_of(const un_feed *feed, uint32_t target) {
    return feed->channel_of[target] + 1;
}

static bool is_room(const un_feed *feed, const un_separation *found) {
    return found->method == UN_SEPARATE_IVA &&
           (double)found->reach > LONGEST_DRY_FRAME * feed->rate;
}

static void record_sources(const un_feed *feed, const un_separation *found) {
    un_verdict *verdict = &feed->task->verdict;
    cJSON *heard_in = un_fact(verdict, "amplitude_channels", cJSON_CreateArray());
    for (uint32_t k = 0; k < found->sources; k++)
        un_fact_in(verdict, heard_in, NULL,
                   cJSON_CreateNumber(number_of(feed, found->heard_in[k])));
    un_fact(verdict, "source_rms", cJSON_CreateDoubleArray(found->rms, (int)found->sources));
    if (!found->mixing || found->channels > LARGEST_MATRIX) return;
    cJSON *rows = un_fact(verdict, "mixing", cJSON_CreateArray());
    for (uint32_t c = 0; c < found->channels; c++)
        un_fact_in(
            verdict, rows, NULL,
            cJSON_CreateDoubleArray(found->mixing + c * found->sources, (int)found->sources));
}

static void record(const un_feed *feed, const un_separation *found) {
    un_verdict *verdict = &feed->task->verdict;
    un_fact(verdict, "method", cJSON_CreateString(un_separate_method_names[found->method]));
    un_fact(verdict, "sources", cJSON_CreateNumber(found->sources));
    un_fact(verdict, "rank", cJSON_CreateNumber(found->rank));
    un_fact(verdict, "instantaneous", cJSON_CreateBool(!found->delayed));
    un_fact(verdict, "room", cJSON_CreateBool(is_room(feed, found)));
    un_fact(verdict, "gaussian_sources", cJSON_CreateNumber(found->gaussian));
    un_fact(verdict, "converged", cJSON_CreateBool(found->converged));
    un_fact(verdict, "iterations", cJSON_CreateNumber(found->iterations));
    un_fact(verdict, "learnt_frames", cJSON_CreateNumber((double)found->frames));
    cJSON *unused = un_fact(verdict, "unused_channels", cJSON_CreateArray());
    for (uint32_t c = 0; c < found->channels; c++)
        if (!found->used[c])
            un_fact_in(verdict, unused, NULL, cJSON_CreateNumber(number_of(feed, c)));
    record_sources(feed, found);
}

static void say_outcome(const un_feed *feed, const un_separation *found) {
    static const char *const names[] = {[UN_SEPARATE_FASTICA] = "FastICA",
                                        [UN_SEPARATE_NEWTON] = "Maximum likelihood (newton)",
                                        [UN_SEPARATE_IVA] = "Independent vector analysis (iva)"};
    un_verdict *verdict = &feed->task->verdict;
    if (found->rank == 0) {
        un_say(verdict, "Nothing varies in the input, so there is nothing to separate.");
    } else if (found->sources == 1) {
        un_say(verdict, "Found 1 source in %u channel%s, so there is nothing to separate.%s",
               found->channels, un_plural(found->channels),
               found->channels == 1 ? " That needs a channel for each source." : "");
    } else {
        un_say(verdict, "Separated %u sources from %u channels, as %s.", found->sources,
               found->channels,
               is_room(feed, found)               ? "a mixture in a room"
               : found->method == UN_SEPARATE_IVA ? "a mixture with short delays"
                                                  : "an instantaneous mixture");
        un_say(verdict, "%s %s %u iteration%s.", names[found->method],
               found->converged ? "converged in" : "did not converge in", found->iterations,
               un_plural(found->iterations));
    }
}

static void say_doubts(un_verdict *verdict, const un_separation *found,
                       const un_separator_options *options) {
    static const char *const remedies[] = {
        [UN_SEPARATE_FASTICA] = "FastICA cannot tell Gaussian sources apart; try the default "
                                "method, or more --iterations.",
        [UN_SEPARATE_NEWTON] = "Try fewer --sources, or more --iterations.",
        [UN_SEPARATE_IVA] = "They may be steady noises, have moved, or be more than the channels."};
    if (found->delayed && found->method != UN_SEPARATE_IVA)
        un_say(verdict,
               "The mixture is not instantaneous: the channels lag each other, as in a room, so "
               "the outputs are still mixed. %s",
               options->method == UN_SEPARATE_AUTO
                   ? "For so many sources, ask for --method iva and --sources (16 at most)."
                   : "Leave out --method.");
    else if (found->gaussian)
        un_say(verdict,
               "%u of the sources are Gaussian and alike, so they cannot be told from each other.",
               found->gaussian);
    else if (!found->converged)
        un_say(verdict, "Some sources may still be mixed. %s", remedies[found->method]);
    size_t needed = FRAMES_PER_WEIGHT * (size_t)found->sources * found->sources;
    if (found->sources > 1 && found->frames < needed)
        un_say(verdict, "%zu samples are too few to trust: %u sources need at least %zu.",
               found->frames, found->sources, needed);
}

/* Adds item number `index` of a list to the text, or "..." once the list is long. */
static bool begin_item(un_text *list, size_t index) {
    if (index > 0 && index <= MOST_LISTED)
        un_text_append(list, index < MOST_LISTED ? ", " : ", ...");
    return index < MOST_LISTED;
}

static void say_channels(const un_feed *feed, const un_separation *found,
                         const un_separator_options *options) {
    un_verdict *verdict = &feed->task->verdict;
    un_text list = {0};
    uint32_t unused = 0;
    for (uint32_t c = 0; c < found->channels; c++)
        if (!found->used[c] && begin_item(&list, unused++))
            un_text_append(&list, "%u", number_of(feed, c));
    verdict->failed |= list.failed;
    if (list.data)
        un_say(verdict, "Channel%s %s %s flat or mostly missing, and not used.", un_plural(unused),
               list.data, unused == 1 ? "is" : "are");
    un_text_free(&list);
    if (found->rank < found->channels - unused)
        un_say(verdict,
               "The %u channels have rank %u: some are copies or sums of others, as after an "
               "average reference.",
               found->channels - unused, found->rank);
    if (found->sources == found->rank || options->sources) return;
    un_say(verdict,
           "Without what seems to be only %s, the rank is %u; --sources sets another count.",
           found->method == UN_SEPARATE_IVA ? "echo or noise" : "the sensors' noise or rounding",
           found->sources);
}

static void say_amplitudes(const un_feed *feed, const un_separation *found, uint32_t wanted) {
    un_verdict *verdict = &feed->task->verdict;
    un_text list = {0};
    uint32_t unheard = 0;
    for (uint32_t k = 0; k < found->sources; k++)
        if (found->heard_in[k] != wanted && begin_item(&list, unheard++))
            un_text_append(&list, "source %u as in channel %u", k + 1,
                           number_of(feed, found->heard_in[k]));
    verdict->failed |= list.failed;
    if (list.data)
        un_say(verdict,
               "Channel %u hardly hears %u source%s, so the channel that hears best gives the "
               "amplitude: %s.",
               number_of(feed, wanted), unheard, un_plural(unheard), list.data);
    else if (found->sources > 1)
        un_say(verdict,
               "The sources are numbered from the loudest, and have the amplitude and sign of "
               "channel %u.",
               number_of(feed, wanted));
    un_text_free(&list);
}

void un_separate_verdict(const un_feed *feed, const un_separation *found,
                         const un_separator_options *options, double learnt_share) {
    un_verdict *verdict = &feed->task->verdict;
    record(feed, found);
    say_outcome(feed, found);
    if (found->rank == 0) return;
    say_doubts(verdict, found, options);
    say_channels(feed, found, options);
    say_amplitudes(feed, found, options->amplitude_channel - 1);
    if (learnt_share < 1)
        un_say(verdict,
               "It learnt from %.2g%% of the recording, in stretches spread over all of it.",
               100 * learnt_share);
}
