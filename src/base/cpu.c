/* Built without any instruction-set flag, since it runs before one is chosen. */
#include "base/cpu.h"

#include "base/status.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

const char *const un_isa_names[] = {"best", "generic", "sse2", "avx2", "avx512", "neon", NULL};

const char *un_isa_name(un_isa isa) {
    return (unsigned)isa <= UN_ISA_NEON ? un_isa_names[isa] : "unknown";
}

bool un_isa_available(un_isa isa) {
    if (isa == UN_ISA_BEST) return true;
#if defined __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#ifdef UN_EMULATE_AVX512
    bool avx512 = avx2;
#else
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
#endif
    return isa == UN_ISA_SSE2 || (isa == UN_ISA_AVX2 && avx2) || (isa == UN_ISA_AVX512 && avx512);
#elif defined __aarch64__
    return isa == UN_ISA_NEON;
#else
    return isa == UN_ISA_GENERIC;
#endif
}

un_isa un_isa_best(void) {
    un_isa isa = UN_ISA_NEON;
#ifdef UN_EMULATE_AVX512
    isa = UN_ISA_AVX2; /* The stand-in is for tests that ask for it. */
#endif
    while (!un_isa_available(isa)) isa--;
    return isa;
}

un_status un_isa_resolve(uint32_t wanted, un_isa *isa, un_error *err) {
    *isa = wanted == UN_ISA_BEST ? un_isa_best() : (un_isa)wanted;
    if (un_isa_available(*isa)) return UN_OK;
    return UN_FAIL(err, UN_EINVAL, "isa is %s, which this processor lacks; its best is %s",
                   un_isa_name(*isa), un_isa_name(un_isa_best()));
}

uint64_t un_flush_subnormals(void) {
    uint64_t mode = 0;
#if defined __x86_64__
    enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40 };
    mode = _mm_getcsr();
    _mm_setcsr((unsigned)mode | FLUSH_RESULTS | FLUSH_OPERANDS);
#elif defined __aarch64__
    enum { FLUSH = 1 << 24 };
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    __asm__ volatile("msr fpcr, %0" : : "r"(mode | FLUSH));
#endif
    return mode;
}

void un_restore_subnormals(uint64_t mode) {
#if defined __x86_64__
    _mm_setcsr((unsigned)mode);
#elif defined __aarch64__
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#else
    (void)mode;
#endif
}
