/* What the libFuzzer targets share. .ci/checks/fuzz builds and runs them. */
#ifndef UN_TESTS_FUZZ_EXERCISE_H
#define UN_TESTS_FUZZ_EXERCISE_H

#include "io/input.h"

typedef un_status fuzz_opener(un_files *files, const char *path, un_source **source, un_error *err);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* In the current folder. */
void fuzz_save(const char *name, const uint8_t *data, size_t size);
/* Reads the file twice in blocks of different lengths, which must agree, and writes it out under
 * both names, with the first channel changed. */
void fuzz_exercise(fuzz_opener *open, const char *name, const char *alike, const char *unlike);

#endif
