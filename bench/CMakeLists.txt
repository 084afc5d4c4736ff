# One program for each bench_*.c. A program that needs a peer's library names it in a NAME.cmake.
add_library(bench_support STATIC timing.c)
target_link_libraries(bench_support PUBLIC unnoise_front)

file(GLOB benchmarks CONFIGURE_DEPENDS bench_*.c)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE bench_support)
endforeach()

file(GLOB peers CONFIGURE_DEPENDS *.cmake)
foreach(peer ${peers})
  include(${peer})
endforeach()
