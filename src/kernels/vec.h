/* The vector type that kernels are written in: all that depends on the instruction set.
 * The build defines UN_REAL_BITS, UN_VEC_BYTES and UN_ISA_SUFFIX. */
#ifndef UN_KERNELS_VEC_H
#define UN_KERNELS_VEC_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#if defined __x86_64__
#include <immintrin.h>
#elif defined __aarch64__
#include <arm_neon.h>
#endif

#define UN_PASTE_(a, b) a##b
#define UN_PASTE(a, b) UN_PASTE_(a, b)

#if UN_REAL_BITS == 32
typedef float real;
typedef int32_t real_bits;
#define UN_PRECISION(name) UN_PASTE(name, _f32)
#define BY_PRECISION(single, twice) single
#else
typedef double real;
typedef int64_t real_bits;
#define UN_PRECISION(name) UN_PASTE(name, _f64)
#define BY_PRECISION(single, twice) twice
#endif

/* UN_TABLE(un_fft) is un_fft_f32_avx2 in the build for float and AVX2. */
#define UN_TABLE(name) UN_PASTE(UN_PRECISION(name), UN_ISA_SUFFIX)

#define UN_INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

#define LANES (8 * UN_VEC_BYTES / UN_REAL_BITS)
typedef real vec __attribute__((vector_size(UN_VEC_BYTES)));
typedef real_bits mask __attribute__((vector_size(UN_VEC_BYTES))); /* What comparisons give. */
typedef real loose_vec __attribute__((vector_size(UN_VEC_BYTES), aligned(sizeof(real)), may_alias));

/* f(0, x), f(1, x) ... for each lane. */
#define FOUR_LANES(f, x, i) f((i), x), f((i) + 1, x), f((i) + 2, x), f((i) + 3, x)
#if LANES == 2
#define EACH_LANE(f, x) f(0, x), f(1, x)
#elif LANES == 4
#define EACH_LANE(f, x) FOUR_LANES(f, x, 0)
#elif LANES == 8
#define EACH_LANE(f, x) FOUR_LANES(f, x, 0), FOUR_LANES(f, x, 4)
#else
#define EACH_LANE(f, x)                                                                            \
    FOUR_LANES(f, x, 0), FOUR_LANES(f, x, 4), FOUR_LANES(f, x, 8), FOUR_LANES(f, x, 12)
#endif
/* Lane i of the result is element f(i, x) of a followed by b. */
#define SHUFFLE(a, b, f, x) __builtin_shufflevector(a, b, EACH_LANE(f, x))

#if defined __AVX512F__ && UN_VEC_BYTES == 64
#define X86(operation) UN_PASTE(_mm512_##operation, BY_PRECISION(_ps, _pd))
#elif defined __AVX2__ && UN_VEC_BYTES == 32
#define X86(operation) UN_PASTE(_mm256_##operation, BY_PRECISION(_ps, _pd))
#elif defined __x86_64__ && UN_VEC_BYTES == 16
#define X86(operation) UN_PASTE(_mm_##operation, BY_PRECISION(_ps, _pd))
#elif defined __aarch64__
#define NEON(operation) UN_PRECISION(operation)
#endif

UN_INLINE vec vload(const real *from) { return *(const loose_vec *)from; } /* Any alignment. */
UN_INLINE void vstore(real *to, vec v) { *(loose_vec *)to = v; }
UN_INLINE vec vsplat(real value) { return value - (vec){0}; }

#define LANE_NUMBER(i, x) (i)
UN_INLINE vec vlanes(void) { return (vec){EACH_LANE(LANE_NUMBER, 0)}; } /* 0, 1, 2 ... */

/* c + a b. Fusing is written out, since a compiler may fuse two copies of one sum differently. */
UN_INLINE vec vmadd(vec a, vec b, vec c) {
#if defined X86 && defined __FMA__
    return X86(fmadd)(a, b, c);
#elif defined NEON
    return NEON(vfmaq)(c, a, b);
#else
    return c + a * b;
#endif
}

/* c - a b */
UN_INLINE vec vmsub(vec a, vec b, vec c) {
#if defined X86 && defined __FMA__
    return X86(fnmadd)(a, b, c);
#elif defined NEON
    return NEON(vfmsq)(c, a, b);
#else
    return c - a * b;
#endif
}

/* c + a b on scalars, fused where vmadd is. */
UN_INLINE real madd(real a, real b, real c) {
#if (defined X86 && defined __FMA__) || defined NEON
    return BY_PRECISION(__builtin_fmaf, __builtin_fma)(a, b, c);
#else
    return c + a * b;
#endif
}

UN_INLINE vec vkeep(mask where, vec v) { return (vec)(where & (mask)v); } /* Zero elsewhere. */
UN_INLINE vec vselect(mask where, vec a, vec b) {
    return (vec)((where & (mask)a) | (~where & (mask)b));
}
UN_INLINE vec vabs(vec v) { return vkeep(~(mask)vsplat((real)-0.0), v); }

/* Both give b where either is NaN. */
UN_INLINE vec vmin(vec a, vec b) {
#ifdef X86
    return X86(min)(a, b);
#else
    return vselect(a < b, a, b);
#endif
}

UN_INLINE vec vmax(vec a, vec b) {
#ifdef X86
    return X86(max)(a, b);
#else
    return vselect(a > b, a, b);
#endif
}

UN_INLINE vec vsqrt(vec v) {
#if defined X86
    return X86(sqrt)(v);
#elif defined NEON
    return NEON(vsqrtq)(v);
#else
    for (int i = 0; i < LANES; i++) v[i] = BY_PRECISION(sqrtf, sqrt)(v[i]);
    return v;
#endif
}

#define PARTNER(i, distance) (((i) ^ (distance)) % LANES)
UN_INLINE real vsum(vec v) {
    if (LANES > 8) v += SHUFFLE(v, v, PARTNER, 8);
    if (LANES > 4) v += SHUFFLE(v, v, PARTNER, 4);
    if (LANES > 2) v += SHUFFLE(v, v, PARTNER, 2);
    return v[0] + v[1];
}

UN_INLINE vec vreverse(vec v) { return SHUFFLE(v, v, PARTNER, LANES - 1); }

/* The even and the odd elements of a followed by b, and the two halves of them interleaved. */
#define EVERY_OTHER(i, first) (2 * (i) + (first))
#define BY_TURNS(i, first) ((first) + (i) / 2 + (i) % 2 * LANES)
UN_INLINE vec veven(vec a, vec b) { return SHUFFLE(a, b, EVERY_OTHER, 0); }
UN_INLINE vec vodd(vec a, vec b) { return SHUFFLE(a, b, EVERY_OTHER, 1); }
UN_INLINE vec vzip_low(vec a, vec b) { return SHUFFLE(a, b, BY_TURNS, 0); }
UN_INLINE vec vzip_high(vec a, vec b) { return SHUFFLE(a, b, BY_TURNS, LANES / 2); }

#define UPPER_ROW(i, size) (((i) & (size) ? LANES + (i) - (size) : (i)) % (2 * LANES))
#define LOWER_ROW(i, size) (((i) & (size) ? LANES + (i) : (i) + (size)) % (2 * LANES))
#define SWAP_CORNERS(rows, size)                                                                   \
    UNROLL for (int r = 0; r < LANES; r++) {                                                       \
        if ((size) >= LANES || r & (size)) continue;                                               \
        vec upper = (rows)[r], lower = (rows)[r + (size)];                                         \
        (rows)[r] = SHUFFLE(upper, lower, UPPER_ROW, size);                                        \
        (rows)[r + (size)] = SHUFFLE(upper, lower, LOWER_ROW, size);                               \
    }

UN_INLINE void vtranspose(vec rows[LANES]) {
    SWAP_CORNERS(rows, 1)
    SWAP_CORNERS(rows, 2)
    SWAP_CORNERS(rows, 4)
    SWAP_CORNERS(rows, 8)
}

#endif
