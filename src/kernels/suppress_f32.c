/* The noise tracker follows Gerkmann and Hendriks (2012), and the cepstral smoother Breithaupt,
 * Gerkmann and Martin (2008). */
#include "base/common.h"
#include "kernels/suppress.h"
#include "kernels/vmath.h"

static const float LEAST_POWER = 1e-20F;
static const float SPEECH_SNR = 31.6F; /* Speech is taken to stand 15 dB above the noise. */
static const float NOISE_RATE = 0.05F, STUCK_RATE = 0.05F, LEAST_ABSENCE = 0.01F;
static const float LEAST_EXCESS = 0.003F; /* Of the noise. */
static const float RELAX_RATE = 0.04F;
static const float LOG_BIAS = 0.6F; /* The mean of logarithms lies this far below their mean's. */
static const float HIGHEST_SNR = 1e12F;

enum { TILE = 32 * LANES };

UN_INLINE vec toward(vec from, vec to, vec share) { return vmadd(share, to - from, from); }
UN_INLINE vec power_at(const float *re, const float *im) { return cpower(cload(re, im)); }

static void power(float *out, const float *re, const float *im, size_t count) {
    for (size_t k = 0; k < count; k += LANES)
        vstore(out + k, power_at(re + k, im + k) + LEAST_POWER);
}

/* Within 4% of exp(x) for x from 0 to 4, where it matters, and far above 1 beyond. */
UN_INLINE vec rough_exp(vec x) {
    vec y = vmin(x * (1.0F / 16), vsplat(4));
    y = vmadd(vmadd(y, vsplat(0.5F), vsplat(1)), y, vsplat(1));
    UNROLL for (int i = 0; i < 4; i++) y *= y;
    return y;
}

/* Where speech has seemed present for long, the noise has probably risen, and must be let in.
 * In one loop, too few vectors would be under way at once to keep the processor busy. */
static void track_tile(float *noise, float *stuck, const float *frame, size_t count) {
    vec snr[TILE / LANES], absences[TILE / LANES];
    for (size_t k = 0; k < count; k += LANES)
        snr[k / LANES] = SPEECH_SNR / (1 + SPEECH_SNR) * vload(frame + k) / vload(noise + k);
    for (size_t k = 0; k < count; k += LANES)
        absences[k / LANES] = (1 + SPEECH_SNR) / (1 + SPEECH_SNR + rough_exp(snr[k / LANES]));
    for (size_t k = 0; k < count; k += LANES) {
        vec absence = absences[k / LANES];
        vec presence = toward(vload(stuck + k), 1 - absence, vsplat(STUCK_RATE));
        absence = vmax(absence, vkeep(presence > 1 - LEAST_ABSENCE, vsplat(LEAST_ABSENCE)));
        vstore(stuck + k, presence);
        vstore(noise + k, toward(vload(noise + k), vload(frame + k), NOISE_RATE * absence));
    }
}

static void track_noise(float *noise, float *stuck, const float *frame, size_t count) {
    for (size_t at = 0; at < count; at += TILE)
        track_tile(noise + at, stuck + at, frame + at, un_min(TILE, count - at));
}

static void add(float *out, const float *a, const float *b, size_t count) {
    for (size_t k = 0; k < count; k += LANES) vstore(out + k, vload(a + k) + vload(b + k));
}

static void cap_mean(float *out, const float *a, const float *b, const float *ceiling,
                     size_t count) {
    for (size_t k = 0; k < count; k += LANES)
        vstore(out + k,
               vmin(0.5F * (vload(a + k) + vload(b + k)), vload(ceiling + k) + LEAST_POWER));
}

static void logarithm(float *out, const float *x, size_t count) {
    for (size_t k = 0; k < count; k += LANES) vstore(out + k, vlog(vload(x + k)));
}

static void log_excess(float *out, const float *frame, const float *noise, size_t count) {
    for (size_t k = 0; k < count; k += LANES) {
        vec n = vload(noise + k);
        vstore(out + k, vlog(vmax(vload(frame + k) - n, LEAST_EXCESS * n)));
    }
}

static void relax(float *memory, const float *usual, size_t count) {
    for (size_t q = 0; q < count; q += LANES)
        vstore(memory + q, toward(vload(memory + q), vload(usual + q), vsplat(RELAX_RATE)));
}

static void smooth(float *state, const float *memory, const float *cepstrum, size_t count) {
    for (size_t q = 0; q < count; q += LANES)
        vstore(state + q, toward(vload(cepstrum + q), vload(state + q), vload(memory + q)));
}

static size_t find_peak(const float *cepstrum, size_t first, size_t end, size_t width,
                        float least) {
    vec best = vsplat(least * (float)width), where = {0};
    for (size_t q = first; q < end; q += LANES) {
        vec box = vload(cepstrum + q), triangle = box, lag = vlanes() + (float)q;
        for (size_t d = 1; d < width; d++) {
            box += vload(cepstrum + q - d) + vload(cepstrum + q + d);
            triangle += box;
        }
        mask higher = (triangle > best) & (lag < (float)end);
        best = vselect(higher, triangle, best), where = vselect(higher, lag, where);
    }
    int lane = 0;
    for (int l = 1; l < LANES; l++)
        if (best[l] > best[lane]) lane = l;
    return (size_t)where[lane];
}

/* Two steps take out the smoother's lag: snr' = snr / (1 + snr) sqrt(snr power / noise), and the
 * gain is snr' / (1 + snr'). */
static void keep_noise(float *re, float *im, const float *log_speech, const float *noise,
                       float least_gain, size_t count) {
    for (size_t k = 0; k < count; k += LANES) {
        vec per_noise = 1 / vload(noise + k), highest = vsplat(HIGHEST_SNR);
        vec snr = vmin(vexp(vload(log_speech + k) + LOG_BIAS) * per_noise, highest);
        vec now = vmin(power_at(re + k, im + k) * per_noise, highest);
        vec removed = (1 + snr) / vmadd(snr, vsqrt(snr * now), 1 + snr);
        removed = vmin(removed, vsplat(1 - least_gain));
        cstore(re + k, im + k, cscale(cload(re + k, im + k), removed));
    }
}

static un_band_variation vary(float *mean, const float *rows, size_t stride) {
    enum { VECTORS = UN_BAND_BINS / LANES };
    vec whitener[VECTORS], in_bins = {0};
    UNROLL for (int v = 0; v < VECTORS; v++) {
        vec sum = {0}, magnitude = {0};
        for (size_t t = 0; t < UN_PATCH_FRAMES; t++) {
            vec p = vload(rows + t * stride + v * LANES);
            sum += p, magnitude += vsqrt(p);
        }
        in_bins += sum / magnitude / magnitude;
        whitener[v] = (float)UN_PATCH_FRAMES / UN_BAND_BINS / sum;
        vstore(mean + v * LANES, sum * (1.0F / UN_PATCH_FRAMES));
    }
    float variance = 0, lowest = 1;
    for (size_t t = 0; t < UN_PATCH_FRAMES; t++) {
        vec white = {0};
        UNROLL for (int v = 0; v < VECTORS; v++) {
            white = vmadd(vload(rows + t * stride + v * LANES), whitener[v], white);
        }
        float level = vsum(white);
        variance += (level - 1) * (level - 1);
        lowest = level < lowest ? level : lowest;
    }
    return (un_band_variation){vsum(in_bins) * UN_PATCH_FRAMES / UN_BAND_BINS,
                               variance / UN_PATCH_FRAMES, lowest};
}

const un_suppress_kernels UN_TABLE(un_suppress) = {
    .power = power,
    .track_noise = track_noise,
    .add = add,
    .cap_mean = cap_mean,
    .logarithm = logarithm,
    .log_excess = log_excess,
    .relax = relax,
    .smooth = smooth,
    .find_peak = find_peak,
    .keep_noise = keep_noise,
    .vary = vary,
};
