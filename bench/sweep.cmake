add_library(task_call MODULE task_call.c)
target_link_libraries(task_call PRIVATE bench_support)
