/* The textbook loops from file to file, as a plain program would run them.
 *
 *     textbook_command gcc|clang lms|nlms|rls TAPS STEP PRIMARY REFERENCE OUTPUT */
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

#include "textbook.h"
#include "timing.h"

static void require(bool condition, const char *path) {
    un_error err;
    if (!condition) bench_check(UN_FAIL(&err, UN_EIO, "cannot use %s", path), &err);
}

static float *read_after_zeros(const char *path, size_t zeros, SF_INFO *info) {
    SNDFILE *file = sf_open(path, SFM_READ, info);
    require(file && info->channels == 1, path);
    float *samples = (float *)bench_alloc(zeros + info->frames, sizeof(float)) + zeros;
    require(sf_readf_float(file, samples, info->frames) == info->frames, path);
    sf_close(file);
    return samples;
}

int main(int count, char **arguments) {
    require(count == 8, "these arguments");
    const textbook_build *build =
        strcmp(arguments[1], "gcc") == 0 ? &textbook_gcc : &textbook_clang;
    bool is_rls = strcmp(arguments[2], "rls") == 0, is_lms = strcmp(arguments[2], "lms") == 0;
    SF_INFO info = {0}, other = {0};
    textbook_job job = {(int)strtol(arguments[3], NULL, 10), 1, .step = strtod(arguments[4], NULL)};
    job.primary = job.cleaned = read_after_zeros(arguments[5], 0, &info);
    job.reference = read_after_zeros(arguments[6], job.taps, &other);
    require(other.frames >= info.frames, arguments[6]);
    job.count = (size_t)info.frames;
    job.memory = bench_alloc(textbook_bytes(job.taps, is_rls), 1);
    (is_rls ? build->rls_f64 : is_lms ? build->lms : build->nlms)(&job);

    info.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
    SNDFILE *output = sf_open(arguments[7], SFM_WRITE, &info);
    sf_count_t frames = (sf_count_t)job.count;
    require(output && sf_writef_float(output, job.cleaned, frames) == frames, arguments[7]);
    return sf_close(output);
}
