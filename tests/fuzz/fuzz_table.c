#include "base/status.h"
#include "exercise.h"
#include "io/table/table.h"

static un_status open_table(un_files *files, const char *path, un_source **source, un_error *err) {
    static un_input input;
    UN_TRY(un_input_open(&input, files, path, err));
    return un_table_open(files, &input, source, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_save("in.txt", data, size);
    fuzz_exercise(open_table, "in.txt", "out.txt", "out.tsv");
    return 0;
}
