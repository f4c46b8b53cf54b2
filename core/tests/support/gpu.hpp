#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

namespace tenspeed::test {

inline bool hasGpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

/// The fixture of tests that are reported as skipped on a machine without a GPU.
class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!hasGpu()) GTEST_SKIP() << "needs a GPU";
  }
};

}  // namespace tenspeed::test
