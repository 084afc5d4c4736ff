/* The module, and the option tables as Python sees them. */
#include "core.h"

#include "base/option_text.h"
#include "io/options.h"

PyObject *py_sink_type;

PyObject *py_text(const char *text) {
    if (!text) Py_RETURN_NONE;
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *py_raise(un_status status, const un_error *err) {
    PyObject *errors = PyImport_ImportModule("unnoise._errors");
    if (!errors) return NULL;
    Py_XDECREF(PyObject_CallMethod(errors, "fail", "iN", (int)status, py_text(err->text)));
    Py_DECREF(errors);
    return NULL;
}

PyObject *py_none_or_raise(un_status status, const un_error *err) {
    return status == UN_OK ? Py_NewRef(Py_None) : py_raise(status, err);
}

void py_append(PyObject **list, PyObject *item) {
    if (*list && (!item || PyList_Append(*list, item) != 0)) Py_CLEAR(*list);
    Py_XDECREF(item);
}

void py_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

PyObject *py_describe_option(const un_option *row) {
    static const char *const kinds[] = {
        [UN_OPT_FLAG] = "flag",
        [UN_OPT_COUNT] = "count",
        [UN_OPT_REAL] = "real",
        [UN_OPT_CHOICE] = "choice",
        [UN_OPT_TEXT] = "text",
        [UN_OPT_LIST] = "list",
        [UN_OPT_SOURCE] = "source",
        [UN_OPT_SINK] = "sink",
        [UN_OPT_DOCUMENT_IN] = "document in",
        [UN_OPT_DOCUMENT_OUT] = "document out",
    };
    PyObject *choices = PyList_New(0);
    for (size_t i = 0; row->choices && row->choices[i]; i++)
        py_append(&choices, py_text(row->choices[i]));
    un_text range = {0};
    un_option_describe_range(&range, row);
    PyObject *described = Py_BuildValue(
        "sszzNdNN", row->name, kinds[row->type], row->help, row->advice, choices, row->def,
        range.failed ? PyErr_NoMemory() : py_text(range.data ? range.data : ""),
        PyBool_FromLong(row->required));
    un_text_free(&range);
    return described;
}

static PyObject *describe_job(const un_job *job) {
    PyObject *options = PyList_New(0);
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(job, i)); i++)
        py_append(&options, py_describe_option(row));
    for (row = un_file_option_table; row->name; row++) py_append(&options, py_describe_option(row));
    return Py_BuildValue("ssssN", job->name, job->inputs, job->summary, job->description, options);
}

static PyObject *describe_jobs(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *jobs = PyList_New(0);
    for (size_t i = 0; un_job_at(i); i++) py_append(&jobs, describe_job(un_job_at(i)));
    return jobs;
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyObject **kept) {
    PyObject *type = PyType_FromSpec(spec);
    bool added = type && PyModule_AddType(module, (PyTypeObject *)type) == 0;
    if (added && kept)
        *kept = type;
    else
        Py_XDECREF(type);
    return added;
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
    static PyMethodDef functions[] = {
        {"jobs", describe_jobs, METH_NOARGS, NULL},
        {"streams", py_describe_streams, METH_NOARGS, NULL},
        {0},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "unnoise._core", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && add_type(module, &py_task_spec, NULL) &&
        add_type(module, &py_stream_spec, NULL) && add_type(module, &py_sink_spec, &py_sink_type) &&
        PyModule_AddStringConstant(module, "version", un_version()) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
