#include "kernels/base/cpu_quota.h"

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "kernels/base/text.h"

namespace fk20 {

std::optional<long> CpuQuota(const std::function<std::string(const std::string&)>& read) {
  std::optional<long> cores;
  const auto heed = [&](const std::string& limit) {
    long quota = 0, period = 0;
    if (std::sscanf(limit.c_str(), "%ld %ld", &quota, &period) == 2 && quota > 0 && period > 0) {
      cores = std::min(cores.value_or(quota), (quota - 1) / period + 1);
    }
  };
  // Each line is "NUMBER:CONTROLLERS:PATH", and version 2 names no controller. A container may have
  // only its own part of the tree, at the root, where the walk ends.
  const std::string groups = read("/proc/self/cgroup") + "0::/\n";
  for (size_t start = 0, end = 0; (end = groups.find('\n', start)) != groups.npos;
       start = end + 1) {
    std::string_view line = std::string_view(groups).substr(start, end - start);
    line.remove_prefix(line.find(':') + 1);
    const std::string controllers = Cat(",", line.substr(0, line.find(':')), ",");
    if (controllers != ",," && controllers.find(",cpu,") == controllers.npos) continue;
    for (std::string_view path = line.substr(line.find(':') + 1);;) {
      if (controllers == ",,") {
        heed(read(Cat("/sys/fs/cgroup", path, "/cpu.max")));
      } else {
        const std::string stem = Cat("/sys/fs/cgroup/cpu", path, "/cpu.cfs_");
        heed(Cat(read(stem + "quota_us"), " ", read(stem + "period_us")));
      }
      if (path.rfind('/') == path.npos) break;
      path = path.substr(0, path.rfind('/'));
    }
  }
  return cores;
}

}  // namespace fk20
