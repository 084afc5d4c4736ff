# Compiles each kernel once for each instruction set and precision, into `kernel_objects`.

function(unnoise_kernels isa vector_bytes)
  foreach(bits 32 64)
    set(target kernels_f${bits}_${isa})
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels/*_tmpl.c
         ${PROJECT_SOURCE_DIR}/src/kernels/*_f${bits}.c)
    add_library(${target} OBJECT ${sources})
    target_compile_options(${target} PRIVATE ${ARGN})
    target_compile_definitions(${target} PRIVATE UN_REAL_BITS=${bits} UN_VEC_BYTES=${vector_bytes}
                               UN_ISA_SUFFIX=_${isa})
    list(APPEND kernel_objects $<TARGET_OBJECTS:${target}>)
  endforeach()
  set(kernel_objects ${kernel_objects} PARENT_SCOPE)
endfunction()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" UNNOISE_X86_64)
if(UNNOISE_X86_64)
  unnoise_kernels(sse2 16)
  unnoise_kernels(avx2 32 -mavx2 -mfma)
  if(UNNOISE_EMULATE_AVX512)
    unnoise_kernels(avx512 64 -mavx2 -mfma -Wno-psabi)
  else()
    unnoise_kernels(avx512 64 -mavx512f -mavx512dq -mfma)
  endif()
else()
  unnoise_kernels(baseline 16) # NEON on AArch64; elsewhere, what the compiler makes of vectors.
endif()
