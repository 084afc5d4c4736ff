cmake_minimum_required(VERSION 3.20)
project(unnoise VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Removes noise from sound, ECG/EEG and sensor recordings")

option(UNNOISE_TESTS "Build the tests" OFF)
option(UNNOISE_BENCH "Build the benchmarks, which need the peers' libraries" OFF)
option(UNNOISE_WERROR "Treat warnings as errors" OFF)
option(UNNOISE_EMULATE_AVX512 "Test the AVX-512 kernels' lane count on any AVX2 processor" OFF)
set(UNNOISE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(UNNOISE_PYTHON "Build the Python package" OFF)
# The tests cover the package wherever the interpreter can load it.
if(UNNOISE_TESTS AND NOT UNNOISE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  set(UNNOISE_PYTHON ON)
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Multiply-adds are fused only where the code says so, or chunking could change a result's bits.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wformat=2)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 UN_VERSION="${PROJECT_VERSION}")
include_directories(include src)
if(UNNOISE_WERROR)
  add_compile_options(-Werror)
endif()
if(UNNOISE_SANITIZE)
  add_compile_options(-fsanitize=${UNNOISE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${UNNOISE_SANITIZE})
endif()
if(UNNOISE_EMULATE_AVX512)
  add_compile_definitions(UN_EMULATE_AVX512)
endif()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(SOXR REQUIRED IMPORTED_TARGET soxr)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)

function(unnoise_sources result)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# For a module that a host loads: it exports its entry point, and none of the library's names.
function(unnoise_link_privately module library)
  target_link_libraries(${module} PRIVATE ${library})
  if(NOT APPLE)
    target_link_options(${module} PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
  endif()
endfunction()

# libunnoise: the methods, the jobs and their reports. It opens no files.
include(cmake/kernels.cmake)
unnoise_sources(library_sources src/base src/numeric src/adaptive src/spectral src/projective
                src/separation src/jobs src/report)
add_library(unnoise STATIC ${library_sources} ${kernel_objects})
set(library_dependencies PkgConfig::CJSON PkgConfig::SOXR Threads::Threads m)
target_link_libraries(unnoise PUBLIC ${library_dependencies})

# What the front ends add: files and demonstrations.
unnoise_sources(front_sources src/io src/demo)
add_library(unnoise_front STATIC ${front_sources})
target_link_libraries(unnoise_front PUBLIC unnoise PkgConfig::SNDFILE Iconv::Iconv)

unnoise_sources(cli_sources cli)
add_executable(unnoise_cli ${cli_sources})
target_link_libraries(unnoise_cli PRIVATE unnoise_front)
set_target_properties(unnoise_cli PROPERTIES OUTPUT_NAME unnoise)

if(UNNOISE_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD) # A wheel holds the package and the command alone.
  include(cmake/install.cmake)
  find_path(LADSPA_INCLUDE_DIR ladspa.h)
  if(LADSPA_INCLUDE_DIR)
    add_subdirectory(plugin)
  else()
    message(STATUS "ladspa.h was not found, so the plugin is left out")
  endif()
endif()

if(UNNOISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(UNNOISE_BENCH)
  add_subdirectory(bench)
endif()
