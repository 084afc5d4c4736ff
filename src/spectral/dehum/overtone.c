/* The samples are demodulated at whole fractions of the family's own phase. Hum that merely lies
 * near a machine's harmonic slips against it, and so finds nothing there. */
#include "spectral/dehum/overtone.h"

#include <string.h>

#include "base/common.h"

enum { PARTS = 8 };
static const double IN_STEP = 0.8; /* Noise is as coherent once in 100,000 times. */

/* The power of each multiple of `ratio` times the frequency; 0 for those that are not in step. */
static void measure_comb(un_family_fitter *f, double ratio, double *power) {
    un_carrier carrier = {f->guess, f->fit.rise, f->fit.carrier.hop};
    size_t each = f->whole.count / carrier.hop / PARTS, hops = each * PARTS;
    un_phasors *z = f->fit.tables[0];
    for (size_t t = 0; t <= hops; t++) f->guess[t] = f->phase[t] * ratio;
    memset(z, 0, sizeof *z);
    f->fit.kernels->demodulate(z, f->whole.samples, hops * carrier.hop, carrier, 1);
    for (size_t l = 0; l < UN_BANK; l++) {
        double re = 0, im = 0, apart = 0;
        for (size_t part = 0; part < PARTS; part++) {
            double part_re = 0, part_im = 0;
            for (size_t t = part * each; t < (part + 1) * each; t++)
                part_re += z[t].re[l], part_im += z[t].im[l];
            re += part_re, im += part_im, apart += un_square(part_re) + un_square(part_im);
        }
        double together = un_square(re) + un_square(im);
        power[l] = together > IN_STEP * PARTS * apart ? together : 0;
    }
}

/* The lines at 150 and 300 Hz alone may be those of a machine at 30 Hz. */
static size_t lowest_harmonic(const un_hum_family *family) {
    size_t k = 1;
    while (k < UN_HUM_HARMONICS && !family->has_harmonic[k - 1]) k++;
    return k;
}

bool un_is_overtone(un_family_fitter *fitter) {
    const un_hum_plan *plan = &fitter->fit.plan;
    double frequency = fitter->family.frequency, power[UN_BANK];
    size_t lowest = lowest_harmonic(&fitter->family);
    for (size_t order = 2; order < UN_BANK; order++) {
        double ratio = (double)lowest / (double)order;
        if (!un_hum_may_be_overtone(plan, frequency, ratio)) continue;
        measure_comb(fitter, ratio, power);
        if (un_hum_is_in_comb(plan, frequency, order, power)) return true;
    }
    return false;
}
