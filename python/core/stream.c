/* Stream: a streaming object for one channel. */
#include "core.h"

#include "base/common.h"
#include "base/option_text.h"
#include "base/options.h"
#include "base/status.h"
#include "stream_kinds.h"

typedef struct {
    PyObject ob_base;
    const py_stream_kind *kind;
    void *object;
    size_t references;
    uint32_t bits; /* Of the only samples that it takes, or 0. */
    bool is_busy;  /* Changes only under the GIL. */
} stream_object;

static const un_option *row_at(const py_stream_kind *kind, size_t index) {
    for (size_t t = 0; t < UN_COUNT(kind->tables) && kind->tables[t]; t++)
        for (const un_option *row = kind->tables[t]; row->name; row++)
            if (index-- == 0) return row;
    return NULL;
}

static const un_option *row_named(const py_stream_kind *kind, const char *name) {
    const un_option *row;
    for (size_t i = 0; (row = row_at(kind, i)) && strcmp(row->name, name) != 0;) i++;
    return row;
}

PyObject *py_describe_streams(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *kinds = PyList_New(0);
    for (const py_stream_kind *kind = py_stream_kinds; kind->name; kind++) {
        py_stream_options defaults;
        kind->defaults(&defaults);
        PyObject *options = PyList_New(0);
        for (size_t i = 0; row_at(kind, i); i++) {
            un_option row = *row_at(kind, i);
            row.def = un_option_value(&row, &defaults);
            py_append(&options, py_describe_option(&row));
        }
        py_append(&kinds, Py_BuildValue("ssN", kind->name, kind->summary, options));
    }
    return kinds;
}

/* `settings` is a dict from names to bytes. False after raising an exception. */
static bool configure(const py_stream_kind *kind, PyObject *settings, py_stream_options *options) {
    kind->defaults(options);
    const un_option *row;
    for (size_t i = 0; (row = row_at(kind, i)); i++) {
        PyObject *given = PyDict_GetItemString(settings, row->name);
        if (!given) continue;
        const char *value = PyBytes_AsString(given);
        if (!value) return false;
        un_error err;
        un_status status = un_option_parse(row, (char *)options + row->offset, value, &err);
        if (status != UN_OK) return py_raise(status, &err);
    }
    return true;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *name;
    PyObject *settings;
    if (!PyArg_ParseTuple(arguments, "sO!", &name, &PyDict_Type, &settings)) return NULL;
    const py_stream_kind *kind = py_stream_kinds;
    while (kind->name && strcmp(kind->name, name) != 0) kind++;
    if (!kind->name) return PyErr_Format(PyExc_ValueError, "there is no stream %s", name);
    py_stream_options options;
    if (!configure(kind, settings, &options)) return NULL;
    stream_object *self = (stream_object *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    const un_option *references = row_named(kind, "references"), *bits = row_named(kind, "bits");
    self->bits = bits ? (uint32_t)un_option_value(bits, &options) : kind->bits;
    self->references = references ? (size_t)un_option_value(references, &options) : 0;
    self->kind = kind;
    un_error err;
    un_status status = kind->create(&self->object, &options, &err);
    if (status == UN_OK) return (PyObject *)self;
    Py_DECREF(self);
    return py_raise(status, &err);
}

static void destroy(PyObject *object) {
    stream_object *self = (stream_object *)object;
    self->kind->destroy(self->object);
    py_free(object);
}

static bool is_free(const stream_object *self) {
    if (self->is_busy) PyErr_SetString(PyExc_RuntimeError, "another thread is using this stream");
    return !self->is_busy;
}

enum { PRIMARY, CLEANED, REFERENCES, VIEWS };

/* The work is cut into pieces, between which Ctrl-C is heard. */
static PyObject *process_views(stream_object *self, const Py_buffer views[VIEWS]) {
    enum { PIECE = 1 << 16 };
    size_t bytes = (size_t)views[PRIMARY].len, item = (size_t)views[PRIMARY].itemsize;
    bool is_taken = self->bits ? item * CHAR_BIT == self->bits
                               : item == sizeof(float) || item == sizeof(double);
    if ((size_t)views[CLEANED].len != bytes || !is_taken ||
        (size_t)views[REFERENCES].len != bytes * self->references)
        return PyErr_Format(PyExc_ValueError, "the blocks do not match");
    const void *references[UN_MAX_CHANNELS];
    un_error err;
    un_status status = UN_OK;
    for (size_t at = 0; at < bytes && status == UN_OK; at += PIECE * item) {
        if (at && PyErr_CheckSignals() != 0) return NULL;
        for (size_t r = 0; r < self->references; r++)
            references[r] = (const char *)views[REFERENCES].buf + r * bytes + at;
        py_block block = {.is_double = item == sizeof(double),
                          .count = un_min(PIECE, (bytes - at) / item),
                          .primary = (const char *)views[PRIMARY].buf + at,
                          .references = references,
                          .cleaned = (char *)views[CLEANED].buf + at};
        PyThreadState *state = PyEval_SaveThread();
        status = self->kind->process(self->object, &block, &err);
        PyEval_RestoreThread(state);
    }
    return py_none_or_raise(status, &err);
}

static PyObject *process(PyObject *object, PyObject *arguments) {
    stream_object *self = (stream_object *)object;
    Py_buffer views[VIEWS] = {0};
    if (!is_free(self) || !PyArg_ParseTuple(arguments, "y*w*|y*", &views[PRIMARY], &views[CLEANED],
                                            &views[REFERENCES]))
        return NULL;
    self->is_busy = true;
    PyObject *result = process_views(self, views);
    self->is_busy = false;
    for (size_t i = 0; i < VIEWS; i++) PyBuffer_Release(&views[i]);
    return result;
}

static PyObject *reset(PyObject *object, PyObject *unused) {
    (void)unused;
    stream_object *self = (stream_object *)object;
    if (!is_free(self)) return NULL;
    self->kind->reset(self->object);
    Py_RETURN_NONE;
}

static PyObject *latency(PyObject *object, PyObject *unused) {
    (void)unused;
    stream_object *self = (stream_object *)object;
    return PyLong_FromSize_t(self->kind->latency ? self->kind->latency(self->object) : 0);
}

static PyObject *takes(PyObject *object, PyObject *unused) {
    (void)unused;
    stream_object *self = (stream_object *)object;
    return Py_BuildValue("nI", (Py_ssize_t)self->references, self->bits);
}

/* NULL after raising an exception. */
static un_filter *filter_of(PyObject *object) {
    stream_object *self = (stream_object *)object;
    if (self->kind != py_stream_kinds) return (void *)PyErr_Format(PyExc_TypeError, "no weights");
    return is_free(self) ? self->object : NULL;
}

static PyObject *get_weights(PyObject *object, PyObject *unused) {
    (void)unused;
    un_filter *filter = filter_of(object);
    if (!filter) return NULL;
    size_t bytes = un_filter_weight_count(filter) * sizeof(double);
    PyObject *weights = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)bytes);
    if (weights) un_filter_get_weights(filter, (double *)PyByteArray_AsString(weights));
    return weights;
}

static PyObject *set_weights(PyObject *object, PyObject *arguments) {
    un_filter *filter = filter_of(object);
    Py_buffer view;
    if (!filter || !PyArg_ParseTuple(arguments, "y*", &view)) return NULL;
    size_t count = (size_t)view.len / sizeof(double), wanted = un_filter_weight_count(filter);
    un_error err;
    un_status status =
        count == wanted
            ? un_filter_set_weights(filter, view.buf, &err)
            : UN_FAIL(&err, UN_EINVAL, "the filter has %zu weights, not %zu", wanted, count);
    PyBuffer_Release(&view);
    return py_none_or_raise(status, &err);
}

static PyMethodDef methods[] = {
    {"process", process, METH_VARARGS, NULL},
    {"reset", reset, METH_NOARGS, NULL},
    {"latency", latency, METH_NOARGS, NULL},
    {"takes", takes, METH_NOARGS, NULL},
    {"get_weights", get_weights, METH_NOARGS, NULL},
    {"set_weights", set_weights, METH_VARARGS, NULL},
    {0},
};
static PyType_Slot slots[] = {
    {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0}};
PyType_Spec py_stream_spec = {"unnoise._core.Stream", sizeof(stream_object), 0, Py_TPFLAGS_DEFAULT,
                              slots};
