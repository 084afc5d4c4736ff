/* An input is a record's files, one after another, with a form feed after each header. */
#include <string.h>

#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const headers[] = {"in.hea", "a.hea", "b.hea"};
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        const uint8_t *end = size ? memchr(data, '\f', size) : NULL;
        size_t length = end ? (size_t)(end - data) + 1 : size;
        fuzz_save(headers[i], data, length - (end != NULL));
        data += length;
        size -= length;
    }
    fuzz_save("in.dat", data, size);
    fuzz_save("in.atr", data, size);
    fuzz_exercise(un_files_open_source, "in.hea", "out.hea", "out.edf");
    return 0;
}
