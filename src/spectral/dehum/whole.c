#include "spectral/dehum/whole.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/status.h"
#include "kernels/convert.h"
#include "spectral/dehum/overtone.h"
#include "spectral/dehum/prepare.h"

enum { FAMILIES_IN_A_CHANNEL = 8 };
static const double SAME_HZ = 0.02;

typedef struct {
    un_whole_dehummer *whole;
    size_t count;
    double *const *cleaned;
    un_stretch_findings *findings;
    const un_machine *machine;
    un_error *err;
    bool has_shared;
    /* In the channel at hand: */
    double note_power;
    double overtones[2]; /* What was found near each mains frequency to be a machine's, or 0. */
} stretch;

void un_whole_dehummer_init(un_whole_dehummer *whole, un_arena *arena, const un_hum_plan *plan,
                            uint32_t channels, size_t most) {
    un_hum_search_init(&whole->search, arena, plan, most);
    un_family_fitter_init(&whole->fitter, arena, plan, most);
    whole->channel_count = channels;
    whole->channels = un_arena_take(arena, channels, sizeof *whole->channels);
    for (uint32_t c = 0; c < channels; c++) {
        float *rest = un_arena_take(arena, most, sizeof *rest);
        if (arena->base) whole->channels[c].rest = rest;
    }
}

/* A quick guess at how clear the hum is: the spectrum's height at the first harmonics of a nominal
 * frequency, over its height beside them. */
static double prominence_of_hum(un_hum_search *search, const float *samples, size_t count) {
    enum { HARMONICS = 3, LOOKS = 8, BESIDE = 6 };
    un_line_spectrum *spectrum = &search->spectra[1];
    double nominals[2], sums[2] = {0};
    size_t nominal_count = un_hum_nominals(&search->plan, nominals);
    for (size_t look = 0; look < LOOKS; look++) {
        const float *frame = samples + (count - spectrum->length) * look / LOOKS;
        for (size_t n = 0; n < spectrum->length; n++)
            search->levelled[n] = isnan(frame[n]) ? 0 : frame[n];
        un_line_spectrum_score(spectrum, search->levelled, search->scores);
        for (size_t i = 0; i < nominal_count * HARMONICS; i++) {
            size_t which = i / HARMONICS, k = i % HARMONICS + 1;
            double hertz = un_alias(nominals[which] * (double)k, search->plan.rate);
            size_t bin = (size_t)lround(hertz / spectrum->bin_hz);
            sums[which] += search->scores[bin] - search->scores[bin - un_min(bin, BESIDE)];
        }
    }
    return fmax(sums[0], sums[1]);
}

static void take_out(stretch *s, uint32_t c) {
    const un_family_fitter *fitter = &s->whole->fitter;
    un_hum_channel *channel = &s->whole->channels[c];
    un_vector_f32(s->machine->isa)->add_scaled(channel->rest, -1, fitter->hum, s->count);
    un_hum_family family = fitter->family;
    family.rest += channel->left_power;
    un_hum_findings_add(&s->findings->lines, &family);
    if (family.fate != UN_HUM_REMOVED)
        channel->left_power += family.power;
    else
        un_convert_f64(s->machine->isa)
            ->subtract(s->cleaned[c], s->cleaned[c], channel->unit, fitter->hum, s->count);
}

static void note_track(stretch *s) {
    for (size_t i = 0; i < UN_HUM_TRACK_POINTS; i++)
        s->findings->track[i] =
            un_family_frequency(&s->whole->fitter, i * s->count / UN_HUM_TRACK_POINTS,
                                (i + 1) * s->count / UN_HUM_TRACK_POINTS);
}

static un_status share_phase(stretch *s, uint32_t leader) {
    s->has_shared = true;
    for (uint32_t c = 0; c < s->whole->channel_count; c++) {
        const un_hum_channel *channel = &s->whole->channels[c];
        UN_TRY(un_check_stop(s->machine, s->err));
        if (c != leader && channel->unit && un_fit_follower(&s->whole->fitter, channel->rest))
            take_out(s, c);
    }
    return UN_OK;
}

/* The proof may be gone later, when the machine's other harmonics have been taken out. */
static bool is_overtone(stretch *s) {
    double frequency = s->whole->fitter.family.frequency;
    double *known = &s->overtones[2 * frequency > un_mains_hz[0] + un_mains_hz[1]];
    if (fabs(frequency - *known) > SAME_HZ && !un_is_overtone(&s->whole->fitter)) return false;
    *known = frequency;
    return true;
}

/* A note with vibrato leaves fainter lines beside each harmonic. */
static void spare_part_of_note(stretch *s) {
    un_hum_family *family = &s->whole->fitter.family;
    if (family->power < s->note_power)
        family->fate = un_hum_fate_of(&s->whole->search.plan, family->frequency, true);
    if (family->fate == UN_HUM_MAY_BE_A_NOTE) s->note_power += family->power;
}

static un_status find_family(stretch *s, uint32_t c, bool *found) {
    un_hum_search *search = &s->whole->search;
    const float *rest = s->whole->channels[c].rest;
    *found = false;
    un_hum_search_run(search, rest, s->count);
    for (size_t i = 0; i < search->count && !*found; i++) {
        UN_TRY(un_check_stop(s->machine, s->err));
        *found = un_fit_candidate(&s->whole->fitter, &search->found[i], rest, s->count) &&
                 !is_overtone(s);
    }
    return UN_OK;
}

static un_status clean_channel(stretch *s, uint32_t c) {
    const un_family_fitter *fitter = &s->whole->fitter;
    s->note_power = s->overtones[0] = s->overtones[1] = 0;
    for (int i = 0; s->whole->channels[c].unit && i < FAMILIES_IN_A_CHANNEL; i++) {
        bool found;
        UN_TRY(un_check_stop(s->machine, s->err));
        UN_TRY(find_family(s, c, &found));
        if (!found) break;
        if (s->findings->lines.count == 0) note_track(s);
        spare_part_of_note(s);
        take_out(s, c);
        double frequency = fitter->family.frequency;
        const un_hum_plan *plan = &fitter->fit.plan;
        if (!s->has_shared &&
            (un_hum_is_mains(plan, frequency) || un_hum_is_named(plan, frequency)))
            UN_TRY(share_phase(s, c));
    }
    return UN_OK;
}

un_status un_whole_dehum(un_whole_dehummer *whole, const double *const *samples, size_t count,
                         double *const *cleaned, un_stretch_findings *findings,
                         const un_machine *machine, un_error *err) {
    stretch s = {whole, count, cleaned, findings, machine, err, false, 0, {0}};
    uint32_t leader = 0;
    double most = 0;
    for (uint32_t c = 0; c < whole->channel_count; c++) {
        un_hum_channel *channel = &whole->channels[c];
        UN_TRY(un_check_stop(machine, err));
        channel->left_power = 0;
        channel->unit =
            un_hum_prepare(&whole->search.plan, samples[c], count, channel->rest, cleaned[c]);
        memcpy(cleaned[c], samples[c], count * sizeof(double));
        if (whole->channel_count == 1 || !channel->unit) continue;
        double prominence = prominence_of_hum(&whole->search, channel->rest, count);
        if (prominence > most) most = prominence, leader = c;
    }
    for (uint32_t i = 0; i < whole->channel_count; i++)
        UN_TRY(clean_channel(&s, (leader + i) % whole->channel_count));
    return UN_OK;
}
