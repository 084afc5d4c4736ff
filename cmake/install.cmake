# The shared library, and what `cmake --install` puts in place.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(unnoise_shared SHARED $<TARGET_OBJECTS:unnoise> ${kernel_objects})
target_link_libraries(unnoise_shared PRIVATE ${library_dependencies})
set_target_properties(unnoise_shared PROPERTIES OUTPUT_NAME unnoise EXPORT_NAME unnoise
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(unnoise PROPERTIES EXPORT_NAME static)

install(TARGETS unnoise_cli)
install(DIRECTORY include/unnoise TYPE INCLUDE)

# Two sets, since only the static library needs its users to find what it depends on.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/unnoise)
install(TARGETS unnoise_shared EXPORT unnoise-shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS unnoise EXPORT unnoise-static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT unnoise-shared NAMESPACE unnoise:: DESTINATION ${package_dir})
install(EXPORT unnoise-static NAMESPACE unnoise:: DESTINATION ${package_dir})
write_basic_package_version_file(unnoise-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/unnoise-config.cmake ${PROJECT_BINARY_DIR}/unnoise-config-version.cmake
        DESTINATION ${package_dir})

# Its paths start from the file itself, so they hold under `cmake --install --prefix`.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/unnoise.pc.in unnoise.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/unnoise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT unnoise.1 COMMAND unnoise_cli --man > unnoise.1 DEPENDS unnoise_cli)
  add_custom_target(unnoise_man ALL DEPENDS unnoise.1)
  install(FILES ${PROJECT_BINARY_DIR}/unnoise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES cli/completions/unnoise.bash RENAME unnoise
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES cli/completions/unnoise.zsh RENAME _unnoise
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES cli/completions/unnoise.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
