/* Failing with a message. */
#ifndef UN_BASE_STATUS_H
#define UN_BASE_STATUS_H

#include "unnoise/base.h"

#define UN_PRINTF(text, first) __attribute__((format(printf, text, first)))

UN_PRINTF(2, 3) void un_explain(un_error *err, const char *format, ...);

/* A macro, so that analysers see which status comes back. */
#define UN_FAIL(err, status, ...) (un_explain(err, __VA_ARGS__), status)
#define UN_OUT_OF_MEMORY(err) UN_FAIL(err, UN_ENOMEM, "out of memory")

/* Returns from the calling function if `call` fails. */
#define UN_TRY(call)                                                                               \
    do {                                                                                           \
        un_status status_ = (call);                                                                \
        if (status_ != UN_OK) return status_;                                                      \
    } while (0)

#endif
