#include "kernels/base/cpu_quota.h"

#include <gtest/gtest.h>

#include <map>

namespace fk20 {
namespace {

std::optional<long> QuotaWith(std::string groups, std::map<std::string, std::string> files) {
  return CpuQuota([&](const std::string& path) {
    return path == "/proc/self/cgroup" ? groups : files[path.substr(sizeof("/sys/fs/cgroup"))];
  });
}

TEST(CpuQuotaTest, AServiceHasTheLeastOfItsOwnAndItsSlices) {
  const std::string groups = "0::/system.slice/fk20d.service\n";
  const std::pair<std::string, std::string> own = {"system.slice/fk20d.service/cpu.max",
                                                   "250000 100000\n"};
  EXPECT_EQ(QuotaWith(groups, {own, {"system.slice/cpu.max", "max 100000\n"}}), 3);
  EXPECT_EQ(QuotaWith(groups, {own, {"system.slice/cpu.max", "20000 100000\n"}}), 1);
  EXPECT_EQ(QuotaWith(groups, {}), std::nullopt);
}

TEST(CpuQuotaTest, AContainerHasItsOwnGroupAtTheRoot) {
  EXPECT_EQ(QuotaWith("", {{"cpu.max", "200000 100000\n"}}), 2);
  const std::string groups =
      "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n1:name=systemd:/docker/1f\n";
  EXPECT_EQ(QuotaWith(groups, {{"cpu/cpu.cfs_quota_us", "400000\n"},
                               {"cpu/cpu.cfs_period_us", "100000\n"},
                               {"cpu/other/cpu.cfs_quota_us", "1\n"},
                               {"cpu/other/cpu.cfs_period_us", "1\n"}}),
            4);
  EXPECT_EQ(
      QuotaWith(groups, {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
      std::nullopt);
}

}  // namespace
}  // namespace fk20
