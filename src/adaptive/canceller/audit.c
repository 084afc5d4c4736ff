#include "adaptive/canceller/audit.h"

#include <math.h>
#include <string.h>

enum { BLOCKS = 16, CELL_BINS = 4 };
static const double RATE = 0.25;

void un_audit_init(un_audit *a, un_arena *arena, size_t hop, un_isa isa) {
    size_t length = BLOCKS * hop;
    a->hop = hop;
    un_residue_init(&a->residue, arena, length, 0, length / 2, CELL_BINS, isa);
    for (int i = 0; i < 2; i++) a->left[i] = un_arena_take(arena, length, sizeof(float));
}

void un_audit_reset(un_audit *a) { a->filled = 0, a->fine_lead = INFINITY; }

static void note_block(un_audit *a, float *left, const float *primary, const float *estimate,
                       const float *present) {
    memcpy(left, primary, a->hop * sizeof *left);
    a->residue.vector->add_scaled(left, -1, estimate, a->hop);
    a->residue.vector->multiply(left, left, present, a->hop);
}

double un_audit_block(un_audit *a, const float *primary, const float *by_short,
                      const float *by_long, const float *present, double lead) {
    if (lead > UN_MOST_UNEARNED) return un_audit_reset(a), 0;
    note_block(a, a->left[0] + a->filled, primary, by_short, present);
    note_block(a, a->left[1] + a->filled, primary, by_long, present);
    if ((a->filled += a->hop) == a->residue.length) {
        double fine_lead = un_residue_cost(&a->residue, a->left[0], NULL, NULL) -
                           un_residue_cost(&a->residue, a->left[1], NULL, NULL);
        a->fine_lead =
            isfinite(a->fine_lead) ? a->fine_lead + RATE * (fine_lead - a->fine_lead) : fine_lead;
        a->filled = 0;
    }
    return un_unearned_lead(lead, a->fine_lead, 0);
}
