// What the core is given to work on. The bytes stay the caller's. Each of these is described at its
// twin in kernels/engine.h, which owns them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/base/bytes.h"
#include "kernels/base/status.h"
#include "kernels/base/terms.h"

namespace fk20 {

struct ProveView {
  Rope data;
  std::span<const uint32_t> cell_indices;
  Outputs outputs;
  std::optional<std::string_view> expected_commitment, challenge_commitment;
};

struct OpenView {
  Rope blob;
  std::string_view point;
  bool commit = true;
};

struct CellsView {
  Rope commitments;
  std::span<const uint32_t> cell_indices;
  Rope cells, proofs;
};

struct BlobView {
  Rope blob;
  std::string_view commitment, proof;
};

// A bad item has its error in its own place. The whole fails only if the device has.
template <typename T>
using ResultForEach = Result<std::vector<Result<T>>>;

// Whether each item of a call needs a verdict of its own. If only the whole does, the work stops at
// the first item that is malformed or false, and any other may then be found false too.
enum class Scope : uint8_t { kEach, kWhole };

// For each item, whether its claims hold, or why it is malformed.
using Findings = ResultForEach<bool>;

}  // namespace fk20
