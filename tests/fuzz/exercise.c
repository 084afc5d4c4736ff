#include "exercise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/layout.h"
#include "base/status.h"

enum { MOST_SAMPLES = 1 << 15 }; /* Gaps let a small file stand for far more. */

void fuzz_save(const char *name, const uint8_t *data, size_t size) {
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0) abort();
}

/* `sink` may be NULL. */
static un_status pass(un_source *source, double **rows, size_t block, un_sink *sink,
                      uint64_t *hash) {
    const un_layout *layout = &source->layout;
    size_t frames = un_divide_up(MOST_SAMPLES, un_max(1, un_frame_samples(layout)));
    UN_TRY(source->rewind(source, NULL));
    for (size_t got = 1; frames && got; frames -= got) {
        UN_TRY(source->read(source, rows, un_min(block, frames), &got, NULL));
        for (uint32_t c = 0; c < layout->channels; c++) {
            for (size_t n = 0; n < got * layout->channel[c].per_frame; n++) {
                uint64_t bits;
                memcpy(&bits, &rows[c][n], sizeof bits);
                *hash += bits * (c + 1);
                if (c == 0) rows[c][n] = 1.5 * rows[c][n] + 1;
            }
        }
        if (sink && got) UN_TRY(sink->write(sink, (const double *const *)rows, got, NULL));
    }
    return sink && frames ? sink->finish(sink, NULL) : UN_OK;
}

static un_status copy(un_files *files, un_source *source, const char *path, size_t most_block,
                      uint64_t *hash) {
    un_layout layout = source->layout;
    size_t block;
    double **rows = un_block_rows(un_files_pool(files), &layout, &block);
    un_channel *channel = un_pool_take(un_files_pool(files), layout.channels, sizeof *channel);
    if (!rows || !channel) abort();
    for (uint32_t c = 0; c < layout.channels; c++) {
        channel[c] = layout.channel[c];
        channel[c].origin = (int32_t)c;
        channel[c].untouched = c > 0;
    }
    layout.channel = channel;
    un_sink *sink;
    if (un_files_open_sink(files, path, &sink, NULL) != UN_OK) abort();
    if (sink->begin(sink, &layout, source, NULL) != UN_OK) sink = NULL;
    return pass(source, rows, un_min(block, most_block), sink, hash);
}

void fuzz_exercise(fuzz_opener *open, const char *name, const char *alike, const char *unlike) {
    enum { ODD_BLOCK = 37 };
    un_files *files;
    un_source *source = NULL;
    un_error err = {""};
    if (un_files_create(&files, &err) != UN_OK) abort();
    un_status status = open(files, name, &source, &err);
    if (status == UN_ENOMEM || (status != UN_OK && !*err.text)) abort();
    uint64_t first = 0, second = 0;
    if (status == UN_OK && source && copy(files, source, alike, ODD_BLOCK, &first) == UN_OK &&
        copy(files, source, unlike, SIZE_MAX, &second) == UN_OK && first != second)
        abort();
    un_files_destroy(files);
}
