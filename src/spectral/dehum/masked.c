/* A harmonic that the wanted signal mostly hides says little of how it moves, and a free envelope
 * would follow the notes that lie on it. So it is drawn to move as the clearest harmonic does. */
#include <math.h>

#include "base/common.h"
#include "spectral/dehum/fit.h"

/* A harmonic is masked if its gain is under this for each row, and this share of the clearest's. */
static const float MASKED_ROW_GAIN = 1, MASKED_SHARE = 0.25F;
static const float PULL = 0.6F; /* Not all the way: harmonics do drift apart. */

/* Moves the envelope toward the multiple of `shape` that fits best. */
static void draw_to_shape(un_hum_bank *bank, int lane, const float *shape, size_t rows) {
    double re = 0, im = 0, total = 0;
    for (size_t t = 0; t < rows; t++) {
        double weight = (double)bank->w[t].lane[lane] * shape[t];
        re += weight * bank->z[t].re[lane], im += weight * bank->z[t].im[lane];
        total += weight * shape[t];
    }
    if (!(total > 0)) return;
    re /= total, im /= total;
    for (size_t t = 0; t < rows; t++) {
        un_phasors *a = &bank->a[t];
        a->re[lane] += PULL * ((float)re * shape[t] - a->re[lane]);
        a->im[lane] += PULL * ((float)im * shape[t] - a->im[lane]);
    }
}

void un_hum_tie_masked(un_hum_fit *fit) {
    size_t best = un_hum_fit_best(fit), lane = best % UN_BANK;
    const un_phasors *clearest = fit->banks[best / UN_BANK].a;
    float *shape = fit->lead;
    float most_gain =
        fminf(MASKED_ROW_GAIN * (float)fit->usable_rows, MASKED_SHARE * un_hum_fit_gain(fit, best));
    for (size_t t = 0; t < fit->rows; t++)
        shape[t] = (float)sqrt(un_square(clearest[t].re[lane]) + un_square(clearest[t].im[lane]));
    for (un_hum_bank *bank = fit->banks; bank < fit->banks + fit->bank_count; bank++)
        for (int l = 0; l < UN_BANK; l++)
            if (bank->gain.lane[l] > 0 && bank->gain.lane[l] < most_gain)
                draw_to_shape(bank, l, shape, fit->rows);
}
