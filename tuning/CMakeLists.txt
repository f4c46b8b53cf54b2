add_executable(time-tilings time_tilings.cpp)
target_include_directories(time-tilings PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(time-tilings PRIVATE bench_harness)
