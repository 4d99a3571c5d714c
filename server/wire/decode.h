// The first half of RequestParser: the fields of each message, counted against the limits as they
// are read. The cell size and the cell indices are left as the caller wrote them.
#pragma once

#include <algorithm>
#include <cstddef>

#include "server/wire/request.h"

namespace fk20 {

inline constexpr size_t kMostCellsPerBlob = CellsPerBlob(std::ranges::min(kCellSizes));

absl::StatusOr<Request> DecodeRequest(Method method, const absl::Cord& message,
                                      const Limits& limits);

StreamJobRequest DecodeStreamRequest(const absl::Cord& message, const Limits& limits);

}  // namespace fk20
