/* The symmetric eigenproblem. numeric/eigen.h describes the call. */
#ifndef UN_KERNELS_EIGEN_H
#define UN_KERNELS_EIGEN_H

#include "kernels/dispatch.h"

typedef struct {
    bool (*decompose)(double *matrix, size_t n, double *values, double *scratch);
} un_eigen_kernels;

UN_KERNELS(un_eigen_kernels, un_eigen_f64)

#endif
