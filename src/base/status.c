#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void un_explain(un_error *err, const char *format, ...) {
    if (!err) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
}

const char *un_version(void) { return UN_VERSION; }
