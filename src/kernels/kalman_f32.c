#include "kernels/kalman.h"

#include "base/common.h"
#include "kernels/cvec.h"

static const float TINY = 1e-30F;
static const float OWN_BIN = 0.85F, NEXT_BIN = 0.075F; /* How the surprise is smoothed. */
static const float WIDEST = 10; /* Process noise stops at this many times prior + spread. */
/* A variance below this share of what the diagonal alone would give is lost in rounding. */
static const float RESOLUTION = 1e-6F;
static const float INAUDIBLE = 1e-4F; /* Of the prediction's power: a floor under the noise. */

/* Where two rows of the covariance meet the diagonal. */
typedef struct {
    cvec below;
    vec diagonal[2];
} corner;

UN_INLINE cvec get(const un_kalman *k, const float *spectra, size_t index, size_t bin) {
    const float *re = spectra + 2 * index * k->stride + bin;
    return cload(re, re + k->stride);
}

UN_INLINE void put(const un_kalman *k, float *spectra, size_t index, size_t bin, cvec z) {
    float *re = spectra + 2 * index * k->stride + bin;
    cstore(re, re + k->stride, z);
}

UN_INLINE vec *covariance_at(const un_kalman *k, size_t bin) {
    return (vec *)(k->covariance + bin * k->taps * k->taps);
}
UN_INLINE cvec *rows_at(vec *p, size_t even_row) { return (cvec *)(p + even_row * even_row); }
UN_INLINE corner *corner_at(vec *p, size_t even_row) {
    return (corner *)(rows_at(p, even_row) + 2 * even_row);
}
UN_INLINE vec *diagonal_at(vec *p, size_t row) {
    return &corner_at(p, row - row % 2)->diagonal[row % 2];
}

static void predict(const un_kalman *state, const float *const *x, float rate) {
    const un_kalman copy = *state, *k = &copy; /* Stores cannot alias a local. */
    for (size_t bin = 0; bin < k->bins; bin += LANES) {
        cvec by_newest = {0}, by_oldest = {0}, by_slow = {0};
        for (size_t i = 0; i < k->taps; i++) {
            cvec input = get(k, x[i], 0, bin);
            cvec oldest = get(k, k->oldest, i, bin), slow = get(k, k->slow, i, bin);
            by_newest = cmadd(get(k, k->newest, i, bin), input, by_newest);
            by_oldest = cmadd(oldest, input, by_oldest);
            by_slow = cmadd(slow, input, by_slow);
            put(k, k->slow, i, bin, cmadd_real(csub(oldest, slow), vsplat(rate), slow));
        }
        put(k, k->by_newest, 0, bin, by_newest);
        put(k, k->by_oldest, 0, bin, by_oldest);
        put(k, k->by_slow, 0, bin, by_slow);
    }
}

static void anchor(const un_kalman *k, const float *actual, float share) {
    float *const predictions[] = {k->by_newest, k->by_oldest, k->by_slow};
    for (size_t bin = 0; bin < k->bins; bin += LANES) {
        cvec unturned = cmul(get(k, actual, 0, bin), cconj(get(k, k->turn, 0, bin)));
        cvec shift = cscale(csub(unturned, get(k, k->by_newest, 0, bin)), vsplat(share));
        UNROLL for (size_t i = 0; i < UN_COUNT(predictions); i++) {
            put(k, predictions[i], 0, bin, cadd(get(k, predictions[i], 0, bin), shift));
        }
    }
}

/* Turning d back costs less than turning every tap's x forward. */
static float compare(const un_kalman *k, const float *d) {
    vec total = {0};
    for (size_t bin = 0; bin < k->bins; bin += LANES) {
        cvec target = cmul(get(k, d, 0, bin), cconj(get(k, k->turn, 0, bin)));
        vec surprise = cpower(csub(target, get(k, k->by_newest, 0, bin)));
        put(k, k->target, 0, bin, target);
        vstore(k->surprise + bin, surprise);
        total += surprise;
    }
    return vsum(total);
}

/* c = conj(P) x */
UN_INLINE void multiply(vec *p, const cvec *x, cvec *c, size_t taps) {
    for (size_t i = 0; i < taps; i += 2) {
        const cvec *rows = rows_at(p, i), x0 = x[i], x1 = x[i + 1];
        const corner *own = corner_at(p, i);
        cvec c0 = cmadd(own->below, x1, cscale(x0, own->diagonal[0]));
        cvec c1 = cmadd_conj(x0, own->below, cscale(x1, own->diagonal[1]));
        for (size_t j = 0; j < i; j++, rows += 2) {
            cvec element = rows[0], xj = x[j];
            cvec cj = cmadd(element, x0, c[j]);
            c0 = cmadd_conj(xj, element, c0);
            element = rows[1];
            c[j] = cmadd(element, x1, cj);
            c1 = cmadd_conj(xj, element, c1);
        }
        c[i] = c0, c[i + 1] = c1;
    }
}

/* P -= gain conj(c) c', with `margin` times its diagonal added. */
UN_INLINE void downdate(vec *p, const cvec *c, vec gain, vec margin, size_t taps) {
    for (size_t i = 0; i < taps; i += 2) {
        cvec *rows = rows_at(p, i), g0 = cscale(c[i], gain), g1 = cscale(c[i + 1], gain);
        for (size_t j = 0; j < i; j++, rows += 2) {
            cvec cj = c[j];
            rows[0] = cmsub_conj(cj, g0, rows[0]);
            rows[1] = cmsub_conj(cj, g1, rows[1]);
        }
        corner *own = corner_at(p, i);
        own->below = cmsub_conj(c[i], g1, own->below);
        own->diagonal[0] = vmadd(own->diagonal[0], margin, own->diagonal[0] - cdot(c[i], g0));
        own->diagonal[1] = vmadd(own->diagonal[1], margin, own->diagonal[1] - cdot(c[i + 1], g1));
    }
}

/* Adds the process noise and gathers x. Returns the variance that the diagonal alone would give. */
UN_INLINE vec diffuse(const un_kalman *k, const un_kalman_frame *frame, size_t bin, cvec *x) {
    vec *p = covariance_at(k, bin), rough = {0}, q = vsplat(frame->q);
    for (size_t pair = 0; pair < k->taps; pair += 2) {
        UNROLL for (size_t i = pair; i < pair + 2; i++) {
            vec *diagonal = &corner_at(p, pair)->diagonal[i - pair];
            vec spread = vload(k->spread + i * k->stride + bin);
            mask narrow = *diagonal < WIDEST * (vload(k->prior + i * k->stride + bin) + spread);
            vec grown = *diagonal = vmadd(q, vkeep(narrow, spread), *diagonal);
            cvec input = x[i] = get(k, frame->x[i], 0, bin);
            rough = vmadd(grown, cpower(input), rough);
        }
    }
    return rough;
}

/* Doubled, because neighbouring frames overlap and so say less than they seem to. */
UN_INLINE vec update_noise(const un_kalman *k, const un_kalman_frame *frame, size_t bin) {
    const float *surprise = k->surprise + bin;
    vec smooth = OWN_BIN * vload(surprise) + NEXT_BIN * (vload(surprise - 1) + vload(surprise + 1));
    vec noise = 0.5F * (vload(k->noise + bin) + smooth);
    vstore(k->noise + bin, noise);
    return noise + (frame->known ? vload(frame->known + bin) : noise) + frame->noise_floor;
}

static void judge(const un_kalman *k, const float *variance, un_kalman_sums *sums) {
    vec ee = {0}, eu = {0}, uu = {0}, slope_e = {0}, slope_newest = {0}, slope_y = {0};
    vec movement = {0}, jump_ee = {0}, jump_ey = {0}, jump_yy = {0}, jump_variance = {0};
    for (size_t bin = 0; bin < k->bins; bin += LANES) {
        cvec y = get(k, k->by_oldest, 0, bin), newest = get(k, k->by_newest, 0, bin);
        cvec e = csub(get(k, k->target, 0, bin), y), u = csub(y, get(k, k->by_slow, 0, bin));
        vec e_power = cpower(e), y_power = cpower(y), scale = vload(k->total + bin) + e_power;
        vec weight = 1 / scale, jump_weight = 1 / (scale + y_power);
        vec omega = (vlanes() + (float)bin) * (float)(UN_PI / (double)(k->bins - 1));
        ee = vmadd(weight, e_power, ee);
        eu = vmadd(weight, cdot(e, u), eu);
        uu = vmadd(weight, cpower(u), uu);
        slope_e = vmadd(weight * omega, ccross(e, y), slope_e);
        slope_newest = vmadd(weight * omega, ccross(newest, y), slope_newest);
        slope_y = vmadd(weight * omega, omega * y_power, slope_y);
        movement += cpower(csub(newest, y)) / vmadd(vsplat(INAUDIBLE), y_power, scale);
        jump_ee = vmadd(jump_weight, e_power, jump_ee);
        jump_ey = vmadd(jump_weight, cdot(e, y), jump_ey);
        jump_yy = vmadd(jump_weight, y_power, jump_yy);
        jump_variance = vmadd(jump_weight, vload(variance + bin), jump_variance);
    }
    *sums = (un_kalman_sums){vsum(ee),           vsum(eu),      vsum(uu),           vsum(slope_e),
                             vsum(slope_newest), vsum(slope_y), vsum(movement),     vsum(jump_ee),
                             vsum(jump_ey),      vsum(jump_yy), vsum(jump_variance)};
}

static void absorb(const un_kalman *state, const un_kalman_frame *frame, un_kalman_sums *sums) {
    const un_kalman copy = *state, *k = &copy;
    cvec *x = (cvec *)k->scratch, *c = x + k->taps;
    for (size_t bin = 0; bin < k->bins; bin += LANES) {
        vec *p = covariance_at(k, bin);
        vec least = RESOLUTION * diffuse(k, frame, bin, x), variance = {0};
        multiply(p, x, c, k->taps);
        for (size_t i = 0; i < k->taps; i++) variance += cdot(x[i], c[i]);
        vstore(frame->variance + bin, vmax(variance, least + TINY));
        if (!frame->teaches) continue;

        vec noise = update_noise(k, frame, bin);
        /* Where rounding could make P indefinite, learn slower and keep a margin. */
        vec margin = vkeep(vmin(variance, noise) < least, vsplat(RESOLUTION));
        vec total = vmax(variance, least) + vmax(noise, least) + TINY, gain = 1 / total;
        vstore(k->total + bin, total);
        downdate(p, c, gain, margin, k->taps);
        cvec step = cscale(csub(get(k, k->target, 0, bin), get(k, k->by_newest, 0, bin)), gain);
        for (size_t i = 0; i < k->taps; i++)
            put(k, k->oldest, i, bin, cmadd_conj(step, c[i], get(k, k->newest, i, bin)));
    }
    if (frame->teaches) judge(k, frame->variance, sums);
}

static float probe(const un_kalman *k, const float *x, float negligible, float *sums) {
    vec score = {0};
    for (size_t bin = 0; bin < k->bins; bin += LANES) {
        cvec e = csub(get(k, k->target, 0, bin), get(k, k->by_newest, 0, bin));
        cvec weighted = cscale(get(k, x, 0, bin), 1 / (vload(k->total + bin) + cpower(e)));
        cvec term = cmul(e, cconj(weighted)), sum = cadd(term, get(k, sums, 0, bin));
        vec ignored = negligible * cpower(cmul(get(k, k->by_newest, 0, bin), weighted));
        vec size = vload(sums + 2 * k->stride + bin) + cpower(term) + ignored;
        put(k, sums, 0, bin, sum);
        vstore(sums + 2 * k->stride + bin, size);
        score += cpower(sum) / (size + TINY);
    }
    return vsum(score);
}

static void widen(const un_kalman *k, size_t first) {
    for (size_t bin = 0; bin < k->bins; bin += LANES)
        for (size_t i = first; i < k->taps; i++)
            *diagonal_at(covariance_at(k, bin), i) += vload(k->prior + i * k->stride + bin);
}

/* conj(P[i][j]) */
UN_INLINE cvec conjugate_element(vec *p, size_t i, size_t j) {
    if (i == j) return (cvec){*diagonal_at(p, i), {0}};
    size_t row = un_max(i, j), column = un_min(i, j), pair = row - row % 2;
    cvec z = column == pair ? corner_at(p, pair)->below : rows_at(p, pair)[2 * column + row % 2];
    return i > j ? cconj(z) : z;
}

/* A narrower prior is one more measurement, which says that the tap is zero. */
UN_INLINE void narrow(const un_kalman *k, size_t bin, size_t tap, float ratio) {
    cvec *c = (cvec *)k->scratch;
    vec *p = covariance_at(k, bin), prior = vload(k->prior + tap * k->stride + bin);
    vec gain = 1 / (vabs(*diagonal_at(p, tap)) + prior * (ratio / (1 - ratio)) + TINY);
    for (size_t i = 0; i < k->taps; i++) c[i] = conjugate_element(p, i, tap);
    downdate(p, c, gain, vsplat(RESOLUTION), k->taps);
    cvec step = cscale(get(k, k->newest, tap, bin), -gain);
    for (size_t i = 0; i < k->taps; i++)
        put(k, k->newest, i, bin, cmadd_conj(step, c[i], get(k, k->newest, i, bin)));
}

/* A measurement cannot safely be taken back once process noise has come in. So a wider prior scales
 * the covariance instead, as far as the old prior still made it up. */
UN_INLINE void broaden(const un_kalman *k, size_t bin, size_t first, size_t step, float ratio) {
    vec *p = covariance_at(k, bin), *scale = (vec *)k->scratch, left = {0}, prior = vsplat(TINY);
    for (size_t i = first; i < k->taps; i += step)
        left += *diagonal_at(p, i), prior += vload(k->prior + i * k->stride + bin);
    vec root = vsqrt(1 + (ratio - 1) * vmin(vabs(left) / prior, vsplat(1)));
    for (size_t i = 0; i < k->taps; i++) scale[i] = i % step == first ? root : vsplat(1);
    for (size_t i = 0; i < k->taps; i += 2) {
        cvec *rows = rows_at(p, i);
        for (size_t j = 0; j < 2 * i; j++)
            rows[j] = cscale(rows[j], scale[i + j % 2] * scale[j / 2]);
        corner *own = corner_at(p, i);
        own->below = cscale(own->below, scale[i] * scale[i + 1]);
        own->diagonal[0] *= scale[i] * scale[i];
        own->diagonal[1] *= scale[i + 1] * scale[i + 1];
    }
}

static void reweigh(const un_kalman *k, size_t first, size_t step, float ratio) {
    for (size_t bin = 0; bin < k->bins; bin += LANES) {
        if (ratio > 1) broaden(k, bin, first, step, ratio);
        for (size_t tap = first; tap < k->taps; tap += step) {
            float *prior = k->prior + tap * k->stride + bin;
            if (ratio < 1) narrow(k, bin, tap, ratio);
            vstore(prior, ratio * vload(prior));
        }
    }
}

const un_kalman_kernels UN_TABLE(un_kalman) = {.lanes = LANES,
                                               .predict = predict,
                                               .compare = compare,
                                               .absorb = absorb,
                                               .anchor = anchor,
                                               .probe = probe,
                                               .widen = widen,
                                               .reweigh = reweigh};
