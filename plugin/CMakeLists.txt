add_library(unnoise_ladspa MODULE ladspa.c)
target_include_directories(unnoise_ladspa SYSTEM PRIVATE ${LADSPA_INCLUDE_DIR})
unnoise_link_privately(unnoise_ladspa unnoise)
set_target_properties(unnoise_ladspa PROPERTIES OUTPUT_NAME unnoise PREFIX "")

set(UNNOISE_LADSPA_DIR lib/ladspa CACHE STRING "Where the plugin is installed, under the prefix")
install(TARGETS unnoise_ladspa DESTINATION ${UNNOISE_LADSPA_DIR})
