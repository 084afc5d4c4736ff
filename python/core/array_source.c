/* A source that reads a Python array in place, whatever its type and strides. */
#include "core.h"

#include "base/common.h"
#include "base/memory.h"

typedef void widen_fn(const char *from, Py_ssize_t stride, size_t count, double *to);

/* The first loop has a known stride, so the compiler makes vectors of it. */
#define DEFINE_WIDEN(type)                                                                         \
    static void widen_##type(const char *from, Py_ssize_t stride, size_t count, double *to) {      \
        if (stride == sizeof(type))                                                                \
            for (size_t n = 0; n < count; n++) to[n] = (double)((const type *)from)[n];            \
        else                                                                                       \
            for (size_t n = 0; n < count; n++)                                                     \
                to[n] = (double)*(const type *)(from + (Py_ssize_t)n * stride);                    \
    }
DEFINE_WIDEN(float)
DEFINE_WIDEN(double)
DEFINE_WIDEN(int8_t)
DEFINE_WIDEN(int16_t)
DEFINE_WIDEN(int32_t)
DEFINE_WIDEN(int64_t)
DEFINE_WIDEN(uint8_t)
DEFINE_WIDEN(uint16_t)
DEFINE_WIDEN(uint32_t)
DEFINE_WIDEN(uint64_t)

/* NULL unless the items are real numbers, aligned and in the machine's byte order. */
static widen_fn *widener_of(const Py_buffer *view) {
    static const struct {
        const char *codes;
        widen_fn *by_size[9];
    } types[] = {
        {"fd", {[4] = widen_float, [8] = widen_double}},
        {"bhilq", {[1] = widen_int8_t, widen_int16_t, [4] = widen_int32_t, [8] = widen_int64_t}},
        {"BHILQ",
         {[1] = widen_uint8_t, widen_uint16_t, [4] = widen_uint32_t, [8] = widen_uint64_t}},
    };
    for (size_t i = 0; i < UN_COUNT(types); i++)
        if (strlen(view->format) == 1 && strchr(types[i].codes, view->format[0]))
            return types[i].by_size[view->itemsize];
    return NULL;
}

typedef struct {
    un_source source;
    Py_buffer view;
    widen_fn *widen;
    size_t position;
    un_pool pool;
} array_source;

static un_status read_frames(un_source *source, double *const *rows, size_t frames, size_t *got,
                             un_error *err) {
    (void)err;
    array_source *array = (array_source *)source;
    const Py_ssize_t *strides = array->view.strides;
    *got = un_min(frames, (size_t)source->layout.frames - array->position);
    for (size_t done = 0; done < *got; done += PY_TILE) {
        const char *tile =
            (const char *)array->view.buf + (Py_ssize_t)(array->position + done) * strides[0];
        for (uint32_t c = 0; c < source->layout.channels; c++)
            array->widen(tile + (Py_ssize_t)c * strides[1], strides[0],
                         un_min(PY_TILE, *got - done), rows[c] + done);
    }
    array->position += *got;
    return UN_OK;
}

static un_status rewind_source(un_source *source, un_error *err) {
    (void)err;
    ((array_source *)source)->position = 0;
    return UN_OK;
}

static void close_source(un_source *source) {
    array_source *array = (array_source *)source;
    PyBuffer_Release(&array->view);
    un_pool_free(&array->pool);
    un_free(array);
}

/* False after raising an exception. */
static bool describe(array_source *array, const char *name, bool is_audio) {
    const Py_buffer *view = &array->view;
    array->widen = widener_of(view);
    if (!array->widen || view->ndim != 2 || view->shape[1] > UINT32_MAX)
        return PyErr_Format(PyExc_TypeError, "%s is not an array of frames by channels", name);
    uint32_t channels = (uint32_t)view->shape[1];
    un_channel *channel = un_pool_take(&array->pool, channels, sizeof *channel);
    array->source.name = un_pool_copy(&array->pool, name);
    if (array->pool.failed) return PyErr_NoMemory();
    for (uint32_t c = 0; c < channels; c++) channel[c].per_frame = 1;
    array->source.layout = (un_layout){.frames = view->shape[0],
                                       .channels = channels,
                                       .channel = channel,
                                       .bits = (uint32_t)view->itemsize * CHAR_BIT,
                                       .is_float = strchr("fd", view->format[0]) != NULL,
                                       .is_audio = is_audio};
    return true;
}

un_source *py_array_source(PyObject *object, const char *name, bool is_audio) {
    array_source *array = un_alloc(1, sizeof *array);
    if (!array) return (un_source *)PyErr_NoMemory();
    array->source =
        (un_source){.read = read_frames, .rewind = rewind_source, .close = close_source};
    if (PyObject_GetBuffer(object, &array->view, PyBUF_RECORDS_RO) == 0 &&
        describe(array, name, is_audio))
        return &array->source;
    close_source(&array->source);
    return NULL;
}
