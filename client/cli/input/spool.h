#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace fk20::cli {

// Keeps bytes for later: the first in memory, and the rest in a nameless file under $TMPDIR.
class Spool {
 public:
  static constexpr size_t kMemoryBytes = 32 << 20;

  struct Extent {
    uint64_t offset = 0;
    size_t size = 0;
  };

  Spool() = default;
  Spool(const Spool&) = delete;
  ~Spool() { Clear(); }

  uint64_t size() const { return memory_.size() + file_size_; }

  absl::StatusOr<Extent> Append(std::string_view bytes);
  absl::StatusOr<std::string> Read(Extent extent) const;
  void Clear();

 private:
  std::string memory_;  // It stops growing once there is a file.
  int file_ = -1;
  uint64_t file_size_ = 0;
};

}  // namespace fk20::cli
