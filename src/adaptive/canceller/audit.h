/* Checks a stream's long filter against its short one, on the residues of many blocks at a time. */
#ifndef UN_CANCELLER_AUDIT_H
#define UN_CANCELLER_AUDIT_H

#include "adaptive/canceller/residue.h"

typedef struct {
    un_residue residue;
    size_t hop, filled;
    float *left[2];   /* By the short filter and by the long one. */
    double fine_lead; /* Of the long one, lately. Infinite until it is known. */
} un_audit;

/* The memory must be zeroed. Reset it before use. */
void un_audit_init(un_audit *audit, un_arena *arena, size_t hop, un_isa isa);
void un_audit_reset(un_audit *audit);

/* Takes a block, and the long filter's recent lead in the selector. Returns what to add to its
 * cost. */
double un_audit_block(un_audit *audit, const float *primary, const float *by_short,
                      const float *by_long, const float *present, double lead);

#endif
