#include "base/status.h"
#include "exercise.h"
#include "io/npy.h"

static un_status open_npy(un_files *files, const char *path, un_source **source, un_error *err) {
    static un_input input;
    UN_TRY(un_input_open(&input, files, path, err));
    return un_npy_open(files, &input, source, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_save("in.npy", data, size);
    fuzz_exercise(open_npy, "in.npy", "out.npy", "out.csv");
    return 0;
}
