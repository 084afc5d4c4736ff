/* Sink: collects a job's output in float or double, and lends it to NumPy without a copy. */
#include "core.h"

#include "base/common.h"
#include "base/memory.h"
#include "base/status.h"

typedef struct {
    PyObject ob_base;
    un_sink sink;
    size_t sample_bytes; /* 0 keeps nothing. */
    char *samples;
    size_t frames, capacity;
    uint32_t channels;
    double rate;
} array_sink;

un_sink *py_sink_of(PyObject *object) { return &((array_sink *)object)->sink; }

static array_sink *owner_of(un_sink *sink) {
    return (array_sink *)((char *)sink - offsetof(array_sink, sink));
}

static size_t frame_bytes(const array_sink *array) { return array->channels * array->sample_bytes; }

static un_status reserve(array_sink *array, size_t frames, un_error *err) {
    if (frames <= array->capacity || !frame_bytes(array)) return UN_OK;
    size_t capacity = un_max(frames, 2 * array->capacity);
    char *larger = un_alloc(capacity, frame_bytes(array));
    if (!larger) return UN_OUT_OF_MEMORY(err);
    if (array->frames) memcpy(larger, array->samples, array->frames * frame_bytes(array));
    un_free(array->samples);
    array->samples = larger;
    array->capacity = capacity;
    return UN_OK;
}

static un_status begin(un_sink *sink, const un_layout *layout, un_source *like, un_error *err) {
    (void)like;
    array_sink *array = owner_of(sink);
    for (uint32_t c = 0; c < layout->channels && !sink->any_rates; c++)
        if (layout->channel[c].per_frame != 1)
            return UN_FAIL(err, UN_EDATA, "an array cannot hold channels of different rates");
    array->channels = layout->channels;
    array->rate = layout->rate;
    array->frames = array->capacity = 0;
    return reserve(array, layout->frames > 0 ? (size_t)layout->frames : 0, err);
}

/* Inlined, so that one channel gets a loop of its own, which the compiler makes vectors of. */
static inline void spread(const double *row, size_t count, size_t sample_bytes, size_t stride,
                          void *to) {
    if (sample_bytes == sizeof(float))
        for (size_t n = 0; n < count; n++) ((float *)to)[n * stride] = (float)row[n];
    else
        for (size_t n = 0; n < count; n++) ((double *)to)[n * stride] = row[n];
}

static void interleave(const array_sink *array, const double *const *rows, size_t frames,
                       char *to) {
    size_t bytes = array->sample_bytes, channels = array->channels;
    for (size_t done = 0; done < frames; done += PY_TILE)
        for (size_t c = 0; c < channels; c++)
            spread(rows[c] + done, un_min(PY_TILE, frames - done), bytes, channels,
                   to + (done * channels + c) * bytes);
}

static un_status write_frames(un_sink *sink, const double *const *rows, size_t frames,
                              un_error *err) {
    array_sink *array = owner_of(sink);
    if (!frame_bytes(array) || !frames) return UN_OK;
    UN_TRY(reserve(array, array->frames + frames, err));
    char *end = array->samples + array->frames * frame_bytes(array);
    if (array->channels == 1)
        spread(rows[0], frames, array->sample_bytes, 1, end);
    else
        interleave(array, rows, frames, end);
    array->frames += frames;
    return UN_OK;
}

static un_status finish(un_sink *sink, un_error *err) {
    (void)sink, (void)err;
    return UN_OK;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    unsigned char bytes;
    if (!PyArg_ParseTuple(arguments, "b", &bytes)) return NULL;
    if (bytes && bytes != sizeof(float) && bytes != sizeof(double))
        return PyErr_Format(PyExc_ValueError, "a sample has 0, 4 or 8 bytes");
    array_sink *array = (array_sink *)PyType_GenericAlloc(type, 0);
    if (!array) return NULL;
    array->sample_bytes = bytes;
    array->sink = (un_sink){.name = "the array",
                            .begin = begin,
                            .write = write_frames,
                            .finish = finish,
                            .any_rates = !bytes};
    return (PyObject *)array;
}

static void destroy(PyObject *self) {
    un_free(((array_sink *)self)->samples);
    py_free(self);
}

static int lend(PyObject *self, Py_buffer *view, int flags) {
    static double nothing;
    array_sink *array = (array_sink *)self;
    return PyBuffer_FillInfo(view, self, array->samples ? (void *)array->samples : &nothing,
                             (Py_ssize_t)(array->frames * frame_bytes(array)), false, flags);
}

static PyObject *layout(PyObject *self, PyObject *unused) {
    (void)unused;
    const array_sink *array = (array_sink *)self;
    return Py_BuildValue("nId", (Py_ssize_t)array->frames, array->channels, array->rate);
}

static PyMethodDef methods[] = {{"layout", layout, METH_NOARGS, NULL}, {0}};
static PyType_Slot slots[] = {{Py_tp_new, create},
                              {Py_tp_dealloc, destroy},
                              {Py_bf_getbuffer, lend},
                              {Py_tp_methods, methods},
                              {0}};
PyType_Spec py_sink_spec = {"unnoise._core.Sink", sizeof(array_sink), 0, Py_TPFLAGS_DEFAULT, slots};
