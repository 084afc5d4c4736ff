# bench_separate.py loads this, to time the library beside its Python peers with no file between.
add_library(separate_calls MODULE separate_calls.c)
target_link_libraries(separate_calls PRIVATE bench_support)
