cmake_minimum_required(VERSION 3.25)
include(cmake/CudaArchitectures.cmake)
project(tenspeed VERSION 0.1.0 LANGUAGES CXX CUDA)

option(TENSPEED_BENCH "Build tenspeed-bench" ${PROJECT_IS_TOP_LEVEL})
option(TENSPEED_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TENSPEED_WERROR "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/CompileOptions.cmake)
find_package(CUDAToolkit REQUIRED)
find_package(fmt REQUIRED)

if(TENSPEED_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

add_subdirectory(core)
if(TENSPEED_BENCH)
  add_subdirectory(bench)
endif()
