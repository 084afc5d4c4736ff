# Puts the package together in the build folder, so that PYTHONPATH=build/python finds it.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${CMAKE_CURRENT_BINARY_DIR}/unnoise)

unnoise_sources(core_sources core)
Python_add_library(unnoise_python_core MODULE ${core_sources})
unnoise_link_privately(unnoise_python_core unnoise_front)
set_target_properties(unnoise_python_core PROPERTIES OUTPUT_NAME _core SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)

file(GLOB modules CONFIGURE_DEPENDS unnoise/*.py unnoise/*.pyi unnoise/py.typed)
add_custom_command(
  OUTPUT ${package}/_api.py
  COMMAND ${CMAKE_COMMAND} -E copy ${modules} ${package}
  COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/write_api.py ${package}
  DEPENDS unnoise_python_core write_api.py ${modules})
add_custom_target(unnoise_python ALL DEPENDS ${package}/_api.py)

if(SKBUILD)
  install(FILES ${modules} ${package}/_api.py DESTINATION unnoise)
  install(TARGETS unnoise_python_core DESTINATION unnoise)
  install(TARGETS unnoise_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
