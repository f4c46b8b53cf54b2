include(CMakeFindDependencyMacro)

# Told that 3.25 is required, CMake 3.25.1 looks for an NVTX library that CUDA 12 dropped, and fails.
set(tenspeed_required_cmake ${CMAKE_MINIMUM_REQUIRED_VERSION})
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_dependency(CUDAToolkit)
set(CMAKE_MINIMUM_REQUIRED_VERSION ${tenspeed_required_cmake})

find_dependency(fmt)
find_dependency(hwy)
include(${CMAKE_CURRENT_LIST_DIR}/tenspeedTargets.cmake)
