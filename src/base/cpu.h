/* What the processor can do, and its floating-point mode. */
#ifndef UN_BASE_CPU_H
#define UN_BASE_CPU_H

#include "unnoise/base.h"

extern const char *const un_isa_names[]; /* Indexed by un_isa; ends with NULL. */

/* Replaces UN_ISA_BEST by what it stands for, and refuses a set that is not available. */
un_status un_isa_resolve(uint32_t wanted, un_isa *isa, un_error *err);

/* A decaying state can stick at a subnormal, which is slow. Every public entry point that computes
 * flushes them to zero, and hands the result of the first call to the second before it returns. */
uint64_t un_flush_subnormals(void);
void un_restore_subnormals(uint64_t mode);

#endif
