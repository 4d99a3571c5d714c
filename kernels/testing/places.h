// For tests that run both on the host and on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/cuda/cuda_engine.h"
#include "kernels/testing/probe.h"

namespace fk20::testing {

// The parameter names a place. Those that start with "cuda" are skipped where there is no GPU,
// unless FK20_TEST_ENGINE=cuda says that there must be one.
class PlaceTest : public ::testing::TestWithParam<std::string> {
 public:
  static std::string Name(const ::testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  static bool OnGpu() { return GetParam().starts_with("cuda"); }

  void SetUp() override {
    if (!OnGpu()) return;
    const absl::Status gpu = CountCudaDevices().status();
    const char* required = std::getenv("FK20_TEST_ENGINE");
    ASSERT_TRUE(gpu.ok() || required == nullptr || std::string_view(required) != "cuda") << gpu;
    if (!gpu.ok()) GTEST_SKIP() << gpu.message();
  }

  template <typename Probe>
  static void RunProbes(std::vector<Probe>& probes) {
    if (OnGpu()) {
      ASSERT_TRUE(RunOnGpu<Probe>(probes));
    } else {
      for (Probe& probe : probes) probe.Run();
    }
  }
};

}  // namespace fk20::testing
