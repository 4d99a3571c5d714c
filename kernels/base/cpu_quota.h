// A container or a service may see every core of its host, and be allowed the time of a few.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace fk20 {

// The cores' worth of time that this process's cgroup, of either version, and all above it allow.
// `read` gives a file's content, or nothing if there is no such file.
std::optional<long> CpuQuota(const std::function<std::string(const std::string& path)>& read);

}  // namespace fk20
