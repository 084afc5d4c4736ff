/* NumPy's .npy: one array of numbers, with one or two axes. */
#ifndef UN_IO_NPY_H
#define UN_IO_NPY_H

#include "io/sink.h"

#define UN_NPY_MAGIC "\x93NUMPY"

un_status un_npy_open(un_files *files, un_input *input, un_source **source, un_error *err);
extern const un_writer un_npy_writer;

#endif
