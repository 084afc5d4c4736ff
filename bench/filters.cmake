# Either compiler can make the faster textbook loop, so both build it.
foreach(compiler gcc clang)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/textbook_${compiler}.o)
  add_custom_command(OUTPUT ${object} DEPENDS textbook.c textbook.h
                     COMMAND ${compiler} -O3 -march=native -ffast-math -fPIE
                             -c ${CMAKE_CURRENT_SOURCE_DIR}/textbook.c -o ${object})
  list(APPEND textbook_objects ${object})
endforeach()
add_library(bench_textbook STATIC ${textbook_objects})
set_target_properties(bench_textbook PROPERTIES LINKER_LANGUAGE C)

target_link_libraries(bench_filters PRIVATE bench_textbook liquid)
add_executable(textbook_command textbook_command.c)
target_link_libraries(textbook_command PRIVATE bench_support bench_textbook)
