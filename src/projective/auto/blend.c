/* The risk is |blend - noisy|^2 + 2 sum w F. Its estimate errs by about the root of the freedom F,
 * and a blend would seek those errors out, so two more terms lean towards the simpler estimates. */
#include "projective/auto/blend.h"

#include <math.h>

enum { SWEEPS = 2000 };
static const double CAUTION = 8, RIDGE = 4, SETTLED = 1e-7;

/* Moves weight from one candidate to another for as long as that helps. */
void un_blend_weights(const un_candidates *candidates, double *weights) {
    size_t count = candidates->count;
    double curvature[UN_MOST_CANDIDATES][UN_MOST_CANDIDATES], slope[UN_MOST_CANDIDATES];
    for (size_t i = 0; i < count; i++) {
        double doubt = sqrt(candidates->freedom[i]);
        for (size_t j = 0; j < count; j++) curvature[i][j] = candidates->products[i][j];
        curvature[i][i] += RIDGE * doubt;
        weights[i] = i + 1 == count;
        slope[i] = curvature[i][count - 1] + candidates->freedom[i] + CAUTION * doubt;
    }
    double moved = 1;
    for (int sweep = 0; sweep < SWEEPS && moved > SETTLED; sweep++) {
        moved = 0;
        for (size_t to = 0; to < count; to++) {
            for (size_t from = 0; from < count; from++) {
                if (!(slope[from] > slope[to])) continue;
                double bend = curvature[to][to] + curvature[from][from] - 2 * curvature[to][from];
                double amount = fmin(weights[from], (slope[from] - slope[to]) / bend);
                if (!(amount > 0 && isfinite(bend))) continue;
                weights[to] += amount, weights[from] -= amount, moved += amount;
                for (size_t k = 0; k < count; k++)
                    slope[k] += amount * (curvature[k][to] - curvature[k][from]);
            }
        }
    }
}
