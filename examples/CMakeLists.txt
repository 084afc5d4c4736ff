# Builds the C examples against an installed unnoise: cmake -S examples -B build-examples
cmake_minimum_required(VERSION 3.20)
project(unnoise_examples LANGUAGES C)

if(TARGET unnoise) # Within unnoise's own build.
  add_library(unnoise::unnoise ALIAS unnoise)
  add_library(unnoise::static ALIAS unnoise)
else()
  find_package(unnoise 0.1 REQUIRED COMPONENTS static)
endif()

add_executable(cancel_arrays cancel_arrays.c)
target_link_libraries(cancel_arrays PRIVATE unnoise::unnoise m)

add_executable(firmware_loop firmware_loop.c)
target_link_libraries(firmware_loop PRIVATE unnoise::static m)

enable_testing()
add_test(NAME example_cancel_arrays COMMAND cancel_arrays)
add_test(NAME example_firmware_loop COMMAND firmware_loop)
