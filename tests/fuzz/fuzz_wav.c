#include "base/status.h"
#include "exercise.h"
#include "io/audio/audio.h"

static un_status open_wav(un_files *files, const char *path, un_source **source, un_error *err) {
    static un_input input;
    UN_TRY(un_input_open(&input, files, path, err));
    return un_audio_open_stream(files, &input, source, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_save("in.wav", data, size);
    fuzz_exercise(open_wav, "in.wav", "out.wav", "out.raw");
    return 0;
}
