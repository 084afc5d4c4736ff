#include "adaptive/canceller/mixer.h"

#include <string.h>

#include "adaptive/canceller/frames.h"
#include "base/common.h"

void un_mixer_init(un_mixer *m, un_arena *arena, un_stft *stft, un_isa isa) {
    size_t stride = stft->stride;
    *m = (un_mixer){.stft = stft, .spectra = un_spectra_f32(isa), .cells = stride / UN_MIX_CELL};
    for (un_mixer_slot *slot = m->slots; slot < m->slots + UN_MIX_SPAN; slot++) {
        slot->pulls = un_arena_take(arena, m->cells, sizeof(float));
        slot->masses = un_arena_take(arena, m->cells, sizeof(float));
        slot->estimate = un_take_spectra(arena, 1, stride);
        slot->variance = un_arena_take(arena, stride, sizeof(float));
    }
    m->corrections = un_arena_take(arena, m->cells, sizeof(float));
    m->spectrum = un_take_spectra(arena, 1, stride);
}

un_mixer_slot *un_mixer_next(un_mixer *m) { return &m->slots[m->next]; }

static void find_corrections(un_mixer *m) {
    const float doubt = 0.06F; /* For each bin of each frame. */
    for (size_t cell = 0; cell < m->cells; cell++) {
        size_t first = cell - un_min(cell, UN_MIX_RADIUS);
        size_t end = un_min(m->cells, cell + UN_MIX_RADIUS + 1);
        float pull = 0, mass = doubt * (float)((end - first) * UN_MIX_CELL * UN_MIX_SPAN);
        for (const un_mixer_slot *slot = m->slots; slot < m->slots + UN_MIX_SPAN; slot++)
            for (size_t c = first; c < end; c++) pull += slot->pulls[c], mass += slot->masses[c];
        m->corrections[cell] = pull / mass;
    }
}

static un_opinion own_opinion(const un_mixer_slot *slot) {
    return (un_opinion){slot->estimate, slot->variance};
}

void un_mixer_push(un_mixer *m, un_opinion other, const float *d, const float *known, float *sum) {
    size_t stride = m->stft->stride;
    un_mixer_slot *slot = un_mixer_next(m);
    slot->other = other;
    slot->sum = sum;
    if (d) {
        m->spectra->weigh_mix(slot->pulls, slot->masses, own_opinion(slot), other, d, known,
                              stride);
    } else {
        memset(slot->pulls, 0, m->cells * sizeof(float));
        memset(slot->masses, 0, m->cells * sizeof(float));
    }
    m->next = (m->next + 1) % UN_MIX_SPAN;

    const un_mixer_slot *middle = &m->slots[(m->next + UN_MIX_RADIUS) % UN_MIX_SPAN];
    if (!middle->sum) return;
    find_corrections(m);
    m->spectra->mix(m->spectrum, own_opinion(middle), middle->other, m->corrections, stride);
    un_stft_synthesise(m->stft, m->spectrum, m->spectrum + stride, middle->sum);
}

void un_mixer_flush(un_mixer *m) {
    for (int i = 0; i < UN_MIX_SPAN; i++) un_mixer_push(m, (un_opinion){0}, NULL, NULL, NULL);
}
