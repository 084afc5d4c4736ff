# find_package(unnoise) gives unnoise::unnoise, the shared library.
# With COMPONENTS static it also gives unnoise::static.
include(${CMAKE_CURRENT_LIST_DIR}/unnoise-shared.cmake)

if("static" IN_LIST unnoise_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(Threads)
  find_dependency(PkgConfig)
  pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
  pkg_check_modules(SOXR REQUIRED IMPORTED_TARGET soxr)
  include(${CMAKE_CURRENT_LIST_DIR}/unnoise-static.cmake)
endif()
