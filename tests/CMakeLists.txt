pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

unnoise_sources(support_sources support)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC unnoise_front PkgConfig::CMOCKA)

unnoise_sources(unit_tests unit)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# These use the command as a user would, with NumPy and other people's readers as the oracles.
set(UNNOISE_TEST_PYTHON ${PROJECT_SOURCE_DIR}/.venv/bin/python CACHE FILEPATH
    "A Python with the packages of tests/requirements.txt")
file(GLOB command_tests CONFIGURE_DEPENDS command/test_*.py)
foreach(source ${command_tests})
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE test_ command_ name ${name})
  add_test(NAME ${name} COMMAND ${UNNOISE_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${source})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT UNNOISE=$<TARGET_FILE:unnoise_cli>)
endforeach()

if(UNNOISE_PYTHON)
  add_test(NAME python COMMAND ${UNNOISE_TEST_PYTHON} -m pytest -q -p no:cacheprovider
           ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT
                       "UNNOISE=$<TARGET_FILE:unnoise_cli>;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()

# tests/installed builds its own copy. This one is for the compiler's warnings and the linter.
if(LADSPA_INCLUDE_DIR AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(counting_host OBJECT installed/counting_host.c)
endif()

# The command again, with a heap that fails and a write that kills on request.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_executable(unnoise_failing ${cli_sources} faults/failing_heap.c faults/fatal_write.c)
  target_link_libraries(unnoise_failing PRIVATE unnoise_front)
  target_link_options(unnoise_failing PRIVATE -Wl,--wrap=calloc)
endif()
