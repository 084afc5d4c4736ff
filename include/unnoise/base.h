/* What every part of unnoise shares: status codes, messages and instruction sets.
 *
 * The library never prints or exits. One object belongs to one thread at a time. */
#ifndef UNNOISE_BASE_H
#define UNNOISE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define UN_API __attribute__((visibility("default")))
#else
#define UN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    UN_OK = 0,
    UN_EINVAL = 1,    /* A setting or argument is wrong. */
    UN_ENOMEM = 2,    /* Out of memory, or the lent memory is too small. */
    UN_EDIVERGED = 3, /* A given setting is unstable on this data. */
    UN_EDATA = 4,     /* The data are damaged, or unfit for the job. */
    UN_EIO = 5,       /* Reading or writing failed. */
    UN_ESTOPPED = 6   /* un_task_stop was called. */
} un_status;

/* Filled in on failure, such as "step is 2.5; use 0 to 1.99". Every call accepts NULL for it. */
typedef struct {
    char text[1024];
} un_error;

/* Results agree between instruction sets within rounding, and on one of them to the bit. */
typedef enum {
    UN_ISA_BEST = 0, /* The widest that this processor runs. */
    UN_ISA_GENERIC = 1,
    UN_ISA_SSE2 = 2,
    UN_ISA_AVX2 = 3,
    UN_ISA_AVX512 = 4,
    UN_ISA_NEON = 5
} un_isa;

UN_API const char *un_version(void);
UN_API un_isa un_isa_best(void);
/* True if this build holds code for `isa` and this processor runs it. */
UN_API bool un_isa_available(un_isa isa);
UN_API const char *un_isa_name(un_isa isa);

#ifdef __cplusplus
}
#endif
#endif
