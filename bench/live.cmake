pkg_check_modules(SPEEXDSP REQUIRED IMPORTED_TARGET speexdsp)
target_link_libraries(bench_live PRIVATE PkgConfig::SPEEXDSP)
