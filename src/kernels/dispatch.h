/* Finding a kernel table for an instruction set.
 *
 * Each file in this folder is compiled once for each instruction set: *_f32.c in float, *_f64.c in
 * double, and *_tmpl.c in both. It exports one table of functions, UN_TABLE(name). */
#ifndef UN_KERNELS_DISPATCH_H
#define UN_KERNELS_DISPATCH_H

#include "unnoise/base.h"

/* Arrays that a kernel walks in whole vectors are padded to a multiple of this many elements. */
enum { UN_MAX_LANES = 16 };

/* UN_KERNELS(type, un_fft_f32) declares `const type *un_fft_f32(un_isa)`, which picks among the
 * tables un_fft_f32_sse2, un_fft_f32_avx2 and so on. The set must be available, and not BEST. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#if defined __x86_64__
#define UN_KERNELS(type, name)                                                                     \
    extern const type name##_sse2, name##_avx2, name##_avx512;                                     \
    static inline const type *name(un_isa isa) {                                                   \
        if (isa == UN_ISA_AVX512) return &name##_avx512;                                           \
        return isa == UN_ISA_AVX2 ? &name##_avx2 : &name##_sse2;                                   \
    }
#else
#define UN_KERNELS(type, name)                                                                     \
    extern const type name##_baseline;                                                             \
    static inline const type *name(un_isa isa) {                                                   \
        (void)isa;                                                                                 \
        return &name##_baseline;                                                                   \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
