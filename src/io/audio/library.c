/* What reading and writing through libsndfile share. */
#include <unistd.h>

#include "base/common.h"
#include "base/descriptor.h"
#include "io/audio/audio.h"

static sf_count_t view_size(void *view) { return ((un_audio_view *)view)->size; }
static sf_count_t view_tell(void *view) { return ((un_audio_view *)view)->at; }

static sf_count_t view_seek(sf_count_t offset, int whence, void *context) {
    un_audio_view *view = context;
    int64_t from = whence == SEEK_CUR ? view->at : whence == SEEK_END ? view->size : 0, to;
    if (__builtin_add_overflow(from, offset, &to) || to < 0) return -1;
    return view->at = to;
}

static sf_count_t view_read(void *data, sf_count_t bytes, void *context) {
    un_audio_view *view = context;
    size_t got = 0;
    if (view->input && view->status == UN_OK && bytes > 0)
        view->status =
            un_input_read(view->input, view->at, data, (size_t)bytes, &got, &view->failure);
    view->at += (int64_t)got;
    return (sf_count_t)got;
}

static sf_count_t view_write(const void *data, sf_count_t bytes, void *context) {
    un_audio_view *view = context;
    const un_output *to = view->output;
    if (view->status == UN_OK)
        view->status =
            lseek(to->descriptor, view->at, SEEK_SET) < 0
                ? un_system_failure("write", to->name, &view->failure)
                : un_write_all(to->descriptor, to->name, data, (size_t)bytes, &view->failure);
    if (view->status != UN_OK) return 0;
    view->at += bytes;
    if (view->at > view->size) view->size = view->at;
    return bytes;
}

SNDFILE *un_audio_open_view(un_audio_view *view, SF_INFO *info) {
    SF_VIRTUAL_IO calls = {view_size, view_seek, view_read, view_write, view_tell};
    view->at = 0;
    return sf_open_virtual(&calls, view->output ? SFM_WRITE : SFM_READ, info, view);
}

un_status un_audio_check_view(const un_audio_view *view, un_error *err) {
    if (view->status != UN_OK && err) *err = view->failure;
    return view->status;
}

bool un_audio_is_plain(SNDFILE *library, int format, un_pcm *pcm) {
    static const struct {
        int encoding;
        const char *name;
    } plain[] = {{SF_FORMAT_PCM_U8, "u8"},  {SF_FORMAT_PCM_S8, "s8"},  {SF_FORMAT_PCM_16, "s16"},
                 {SF_FORMAT_PCM_24, "s24"}, {SF_FORMAT_PCM_32, "s32"}, {SF_FORMAT_FLOAT, "f32"},
                 {SF_FORMAT_DOUBLE, "f64"}};
    int container = format & SF_FORMAT_TYPEMASK, encoding = format & SF_FORMAT_SUBMASK;
    for (size_t i = 0; i < UN_COUNT(plain); i++) {
        if (plain[i].encoding != encoding) continue;
        *pcm = un_pcm_named(plain[i].name);
        bool swapped = sf_command(library, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
        pcm->big_endian = swapped != UN_HOST_IS_BIG_ENDIAN;
        return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX ||
               container == SF_FORMAT_RF64 || container == SF_FORMAT_W64 ||
               container == SF_FORMAT_AIFF || container == SF_FORMAT_AU;
    }
    *pcm = un_pcm_named(encoding == SF_FORMAT_ALAC_32                                    ? "s32"
                        : encoding == SF_FORMAT_ALAC_24 || encoding == SF_FORMAT_ALAC_20 ? "s24"
                        : container == SF_FORMAT_OGG || container == SF_FORMAT_MPEG      ? "f32"
                                                                                         : "s16");
    return false;
}

static void copy_item(SNDFILE *from, int get, SNDFILE *to, int set, void *item, size_t bytes) {
    if (sf_command(from, get, item, (int)bytes)) sf_command(to, set, item, (int)bytes);
}

void un_audio_copy_metadata(SNDFILE *from, SNDFILE *to, int channels_if_same) {
    for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; tag++) {
        const char *text = sf_get_string(from, tag);
        if (text && *text) sf_set_string(to, tag, text);
    }
    SF_BROADCAST_INFO broadcast = {0};
    SF_CUES cues = {0};
    SF_INSTRUMENT loops = {0};
    int speakers[UN_MAX_CHANNELS];
    copy_item(from, SFC_GET_BROADCAST_INFO, to, SFC_SET_BROADCAST_INFO, &broadcast,
              sizeof broadcast);
    copy_item(from, SFC_GET_CUE, to, SFC_SET_CUE, &cues, sizeof cues);
    copy_item(from, SFC_GET_INSTRUMENT, to, SFC_SET_INSTRUMENT, &loops, sizeof loops);
    if (channels_if_same)
        copy_item(from, SFC_GET_CHANNEL_MAP_INFO, to, SFC_SET_CHANNEL_MAP_INFO, speakers,
                  (size_t)channels_if_same * sizeof *speakers);
}
