// Flags that are set as FK20_FLAG in the environment.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/flags/commandlineflag.h"
#include "absl/status/statusor.h"

namespace fk20 {

using FlagsByName = std::map<std::string_view, absl::CommandLineFlag*>;

// An FK20_ variable that no program of this project reads.
struct StrayVariable {
  std::string name;
  std::string probably;  // The variable that it is a slip for, if it is that close to one.

  std::string Describe() const;
};

// Sets the flags, and returns what is left over. No thread may have started.
absl::StatusOr<std::vector<StrayVariable>> ReadEnvironment(const FlagsByName& flags);

}  // namespace fk20
