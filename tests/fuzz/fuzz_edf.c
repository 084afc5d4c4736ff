#include "base/status.h"
#include "exercise.h"
#include "io/edf/edf.h"

static un_status open_edf(un_files *files, const char *path, un_source **source, un_error *err) {
    static un_input input;
    UN_TRY(un_input_open(&input, files, path, err));
    return un_edf_open(files, &input, source, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_save("in.edf", data, size);
    fuzz_exercise(open_edf, "in.edf", "out.edf", size % 2 ? "out.bdf" : "out.hea");
    return 0;
}
