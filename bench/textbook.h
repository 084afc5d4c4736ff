/* The peer to beat: LMS, NLMS and RLS as the books print them, left to the compiler to vectorise.
 * textbook.c is built by gcc and by clang, with -O3 -march=native -ffast-math. */
#ifndef UN_BENCH_TEXTBOOK_H
#define UN_BENCH_TEXTBOOK_H

#include <stddef.h>

typedef struct {
    int taps, references; /* Only RLS takes several references. */
    double step;          /* For RLS, the forgetting factor. */
    const float *primary;
    const float *reference; /* Each is `stride` after the last, with `taps` zeros before it. */
    float *cleaned;
    size_t count, stride;
    void *memory; /* Aligned, and of textbook_bytes. */
} textbook_job;

static inline size_t textbook_bytes(size_t weights, int is_rls) {
    return ((is_rls ? weights : 0) + 3) * (weights + 16) * sizeof(double);
}

typedef struct {
    void (*lms)(void *job), (*nlms)(void *job);
    void (*lms_by_one)(void *job), (*nlms_by_one)(void *job); /* A function call a sample. */
    void (*rls_f32)(void *job), (*rls_f64)(void *job);
} textbook_build;

extern const textbook_build textbook_gcc, textbook_clang;

#endif
