// The fields that several requests have. Every error is INVALID_ARGUMENT.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "fk20/v1/kzg_service.pb.h"
#include "server/operations/operation.h"
#include "server/wire/fields.h"

namespace fk20 {

inline Bound BlobsBound(const Rules& rules) {
  return {rules.limits.max_blobs_per_request, "max_blobs_per_request"};
}

absl::Status UnknownEnum(std::string_view type, uint32_t value);

// A request's priority and cell size, as the caller wrote them.
struct Terms {
  uint32_t priority = 0;
  uint32_t cell_size = 0;

  // A request that has no cells takes any size that is resident.
  absl::Status Apply(const Rules& rules, bool has_cells, Request& request) const;
};

// Appends to the cell indices of one blob.
void ReadCellIndices(FieldReader& reader, std::vector<uint32_t>& indices);

absl::Status CheckBlobSizes(const BytesList& blobs);

}  // namespace fk20
