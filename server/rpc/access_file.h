// Reading the small files that say who may call. Errors name the flag and the path.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace fk20 {

struct AccessFile {
  std::string_view flag;
  std::string path;

  bool IsRegular() const;

  // A pipe may block, so only start-up reads one.
  absl::StatusOr<std::string> Read() const;
  absl::StatusOr<std::string> ReadAgain() const;

  absl::Status Refuse(std::string_view cause) const;
};

}  // namespace fk20
