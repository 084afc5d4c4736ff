/* unnoise._core: the library's tasks and streaming objects, for the package's own use.
 * python/unnoise/_core.pyi describes what it offers. */
#ifndef UN_PYTHON_CORE_H
#define UN_PYTHON_CORE_H

#define Py_LIMITED_API 0x030B0000 /* The first with the buffer protocol. */
#include <Python.h>
#include <string.h>

#include "unnoise/unnoise.h"

extern PyType_Spec py_task_spec, py_stream_spec, py_sink_spec;
extern PyObject *py_sink_type;

/* Both return NULL after raising the exception that stands for a failure. */
PyObject *py_raise(un_status status, const un_error *err);
PyObject *py_none_or_raise(un_status status, const un_error *err);

/* Labels and paths need not be UTF-8. None for NULL. */
PyObject *py_text(const char *text);
/* Takes over `item`. On failure the list is released and becomes NULL, which is accepted. */
void py_append(PyObject **list, PyObject *item);
/* Frees an instance of one of our types. */
void py_free(PyObject *self);

PyObject *py_describe_option(const un_option *row);
PyObject *py_describe_streams(PyObject *module, PyObject *unused);

enum { PY_TILE = 64 }; /* Frames that stay in the cache while each channel is visited. */

/* A source that reads an array of frames by channels where it lies. Closing it needs the GIL. */
un_source *py_array_source(PyObject *array, const char *name, bool is_audio);
/* The sink inside an instance of py_sink_type. */
un_sink *py_sink_of(PyObject *object);

#endif
