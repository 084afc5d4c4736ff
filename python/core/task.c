/* Task: one run of a job, on arrays and files. Paths and values come as bytes. */
#include "core.h"

#include <pthread.h>

#include "base/status.h"
#include "io/files.h"
#include "jobs/task.h"

typedef struct {
    PyObject ob_base;
    un_task *task;
    un_files *files;
    un_report *report;
    PyObject *arrays; /* A list that keeps the array sources and sinks alive. */
} task_object;

static PyObject *close_task(PyObject *object, PyObject *unused) {
    (void)unused;
    task_object *self = (task_object *)object;
    un_report_destroy(self->report);
    un_task_destroy(self->task);
    un_files_destroy(self->files);
    self->report = NULL, self->task = NULL, self->files = NULL;
    Py_CLEAR(self->arrays);
    Py_RETURN_NONE;
}

static void destroy(PyObject *self) {
    Py_DECREF(close_task(self, NULL));
    py_free(self);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *job;
    if (!PyArg_ParseTuple(arguments, "s", &job)) return NULL;
    task_object *self = (task_object *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    un_error err;
    un_status status = un_task_create(&self->task, un_job_find(job), &err);
    if (status == UN_OK) status = un_files_create(&self->files, &err);
    if (status == UN_OK) self->arrays = PyList_New(0);
    if (self->arrays) return (PyObject *)self;
    Py_DECREF(self);
    return status == UN_OK ? NULL : py_raise(status, &err);
}

static bool is_file_option(const char *name) {
    const un_option *row = un_file_option_table;
    while (row->name && strcmp(row->name, name) != 0) row++;
    return row->name;
}

static PyObject *set(PyObject *object, PyObject *arguments) {
    task_object *self = (task_object *)object;
    const char *name, *value;
    if (!PyArg_ParseTuple(arguments, "sy", &name, &value)) return NULL;
    un_error err;
    un_status status = is_file_option(name) ? UN_OK : un_task_set(self->task, name, value, &err);
    if (status == UN_OK) status = un_files_set(self->files, name, value, &err);
    return py_none_or_raise(status, &err);
}

/* Without the name of an option, the source is the next input. */
static un_status attach(task_object *self, const char *option, un_source *source, un_error *err) {
    return option ? un_task_set_source(self->task, option, source, err)
                  : un_task_add_input(self->task, source, err);
}

static void close_source(PyObject *capsule) {
    un_source *source = PyCapsule_GetPointer(capsule, NULL);
    source->close(source);
}

/* Takes over the source. False after raising an exception. */
static bool keep_source(task_object *self, un_source *source) {
    PyObject *capsule = PyCapsule_New(source, NULL, close_source);
    if (!capsule) source->close(source);
    bool kept = capsule && PyList_Append(self->arrays, capsule) == 0;
    Py_XDECREF(capsule);
    return kept;
}

static PyObject *read_array(PyObject *object, PyObject *arguments) {
    task_object *self = (task_object *)object;
    const char *option, *name;
    PyObject *array;
    int is_audio;
    if (!PyArg_ParseTuple(arguments, "zOsp", &option, &array, &name, &is_audio)) return NULL;
    un_source *source = py_array_source(array, name, is_audio);
    if (!source || !keep_source(self, source)) return NULL;
    un_error err;
    return py_none_or_raise(attach(self, option, source, &err), &err);
}

static PyObject *read_file(PyObject *object, PyObject *arguments) {
    task_object *self = (task_object *)object;
    const char *option, *path;
    if (!PyArg_ParseTuple(arguments, "zy", &option, &path)) return NULL;
    if (!(path = un_pool_copy(un_files_pool(self->files), path))) return PyErr_NoMemory();
    un_error err;
    un_source *source;
    PyThreadState *state = PyEval_SaveThread(); /* Opening a table reads it through. */
    un_status status = un_files_open_source(self->files, path, &source, &err);
    PyEval_RestoreThread(state);
    if (status == UN_OK) status = attach(self, option, source, &err);
    return py_none_or_raise(status, &err);
}

static PyObject *read_document(PyObject *object, PyObject *arguments) {
    task_object *self = (task_object *)object;
    const char *option, *path, *text;
    if (!PyArg_ParseTuple(arguments, "sy", &option, &path)) return NULL;
    un_error err;
    un_status status = un_files_read_text(self->files, path, &text, &err);
    if (status == UN_OK) status = un_task_set(self->task, option, text, &err);
    return py_none_or_raise(status, &err);
}

static PyObject *write_array(PyObject *object, PyObject *arguments) {
    task_object *self = (task_object *)object;
    const char *option;
    PyObject *sink;
    if (!PyArg_ParseTuple(arguments, "sO!", &option, py_sink_type, &sink)) return NULL;
    if (PyList_Append(self->arrays, sink) != 0) return NULL;
    un_error err;
    return py_none_or_raise(un_task_set_sink(self->task, option, py_sink_of(sink), &err), &err);
}

/* Integers are not scaled on the way in, so a sound file would clamp nearly all of them. */
static un_status check_scale(const un_task *task, const un_sink *sink, un_error *err) {
    const un_source *first = task->input_count ? task->inputs[0] : NULL;
    if (!sink->is_audio || !first || first->layout.file || first->layout.is_float) return UN_OK;
    return UN_FAIL(err, UN_EINVAL,
                   "%s holds integers, but %s takes samples from -1 to 1; divide them by their "
                   "full scale, such as 32768",
                   first->name, sink->name);
}

static PyObject *write_file(PyObject *object, PyObject *arguments) {
    task_object *self = (task_object *)object;
    const char *option, *path;
    if (!PyArg_ParseTuple(arguments, "sy", &option, &path)) return NULL;
    if (!(path = un_pool_copy(un_files_pool(self->files), path))) return PyErr_NoMemory();
    un_error err;
    un_sink *sink;
    un_status status = un_files_open_sink(self->files, path, &sink, &err);
    if (status == UN_OK) status = check_scale(self->task, sink, &err);
    if (status == UN_OK) status = un_task_set_sink(self->task, option, sink, &err);
    return py_none_or_raise(status, &err);
}

static PyObject *write_text(PyObject *object, PyObject *arguments) {
    const char *path, *text;
    if (!PyArg_ParseTuple(arguments, "ys", &path, &text)) return NULL;
    un_error err;
    un_files *files = ((task_object *)object)->files;
    return py_none_or_raise(un_files_write_text(files, path, text, &err), &err);
}

static PyObject *watch(PyObject *object, PyObject *arguments) {
    task_object *self = (task_object *)object;
    const char *channel;
    if (!PyArg_ParseTuple(arguments, "z", &channel)) return NULL;
    un_error err;
    return py_none_or_raise(un_report_create(&self->report, self->task, channel, &err), &err);
}

typedef struct {
    task_object *owner;
    PyThread_type_lock running;
    un_status status;
    un_error err;
    const char *page;
} errand;

static void *work(void *context) {
    errand *e = context;
    e->status = un_task_run(e->owner->task, &e->err);
    if (e->status == UN_OK && e->owner->report)
        e->status = un_report_page(e->owner->report, &e->page, &e->err);
    PyThread_release_lock(e->running);
    return NULL;
}

/* Waits without the GIL. If a signal's handler raises, as Ctrl-C's does, the task is stopped. */
static void await(errand *e, pthread_t worker) {
    enum { PATIENCE_MICROSECONDS = 50000 };
    PyThreadState *state = PyEval_SaveThread();
    for (bool raised = false; !raised;) {
        if (PyThread_acquire_lock_timed(e->running, PATIENCE_MICROSECONDS, true) ==
            PY_LOCK_ACQUIRED)
            break;
        PyEval_RestoreThread(state);
        raised = PyErr_CheckSignals() != 0;
        state = PyEval_SaveThread();
        if (raised) un_task_stop(e->owner->task);
    }
    pthread_join(worker, NULL);
    PyEval_RestoreThread(state);
}

static PyObject *run(PyObject *object, PyObject *unused) {
    (void)unused;
    errand e = {.owner = (task_object *)object, .running = PyThread_allocate_lock()};
    if (!e.running) return PyErr_NoMemory();
    PyThread_acquire_lock(e.running, WAIT_LOCK);
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, &e) == 0)
        await(&e, worker);
    else
        e.status = UN_FAIL(&e.err, UN_ENOMEM, "cannot start a thread");
    PyThread_free_lock(e.running);
    if (PyErr_Occurred()) return NULL;
    if (e.status != UN_OK) return py_raise(e.status, &e.err);
    return Py_BuildValue("NN", py_text(un_task_json(e.owner->task)), py_text(e.page));
}

static PyObject *document(PyObject *object, PyObject *arguments) {
    const char *option;
    if (!PyArg_ParseTuple(arguments, "s", &option)) return NULL;
    return py_text(un_task_document(((task_object *)object)->task, option));
}

static PyObject *commit(PyObject *object, PyObject *unused) {
    (void)unused;
    un_error err;
    return py_none_or_raise(un_files_commit(((task_object *)object)->files, &err), &err);
}

static PyMethodDef methods[] = {
    {"set", set, METH_VARARGS, NULL},
    {"read_array", read_array, METH_VARARGS, NULL},
    {"read_file", read_file, METH_VARARGS, NULL},
    {"read_document", read_document, METH_VARARGS, NULL},
    {"write_array", write_array, METH_VARARGS, NULL},
    {"write_file", write_file, METH_VARARGS, NULL},
    {"write_text", write_text, METH_VARARGS, NULL},
    {"watch", watch, METH_VARARGS, NULL},
    {"run", run, METH_NOARGS, NULL},
    {"document", document, METH_VARARGS, NULL},
    {"commit", commit, METH_NOARGS, NULL},
    {"close", close_task, METH_NOARGS, NULL},
    {0},
};
static PyType_Slot slots[] = {
    {Py_tp_new, create}, {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0}};
PyType_Spec py_task_spec = {"unnoise._core.Task", sizeof(task_object), 0, Py_TPFLAGS_DEFAULT,
                            slots};
