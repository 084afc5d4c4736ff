#include "adaptive/canceller/frames.h"

#include "base/common.h"

enum { HOP_STEP = UN_MAX_LANES, LONGEST_HOP = 3072 };
static const double BLOCKS_A_SECOND = 62.5;

size_t un_canceller_hop(double rate) {
    size_t hop = (size_t)un_clamp(rate / BLOCKS_A_SECOND, HOP_STEP, LONGEST_HOP);
    hop -= hop % HOP_STEP;
    while (!un_fft_size_is_valid(2 * hop)) hop -= HOP_STEP;
    return hop;
}

void un_frames_init(un_stft *stft, un_arena *arena, size_t hop, un_isa isa) {
    un_stft_init(stft, arena, UN_FRAME_BLOCKS * hop, hop, UN_STFT_KAISER, isa);
}

float *un_take_spectra(un_arena *arena, size_t count, size_t stride) {
    return un_arena_take(arena, count, 2 * stride * sizeof(float));
}

void un_frame_cache_init(un_frame_cache *cache, un_arena *arena, size_t slots, size_t stride) {
    *cache = (un_frame_cache){.slots = slots, .stride = stride};
    cache->spectra = un_take_spectra(arena, slots, stride);
    cache->frames = un_arena_take(arena, slots, sizeof *cache->frames);
}

void un_frame_cache_clear(un_frame_cache *cache) {
    for (size_t slot = 0; slot < cache->slots; slot++) cache->frames[slot] = INT64_MIN;
}

float *un_frame_cache_slot(un_frame_cache *cache, int64_t frame, bool *fresh) {
    int64_t slots = (int64_t)cache->slots, slot = frame % slots;
    if (slot < 0) slot += slots;
    *fresh = cache->frames[slot] != frame;
    cache->frames[slot] = frame;
    return cache->spectra + 2 * cache->stride * (size_t)slot;
}

const float *un_frame_cache_get(un_frame_cache *cache, un_stft *stft, int64_t frame,
                                const float *end) {
    bool fresh;
    float *spectrum = un_frame_cache_slot(cache, frame, &fresh);
    if (fresh) un_stft_analyse(stft, end - stft->size, spectrum, spectrum + cache->stride);
    return spectrum;
}
