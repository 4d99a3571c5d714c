// The host's checks on what callers send. Every failure is INVALID_ARGUMENT, and names the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "kernels/engine.h"
#include "kernels/field/field.h"

namespace fk20 {

// `name` starts the message: "the proof".
absl::Status CheckSize(std::string_view name, size_t size, size_t expected);
absl::StatusOr<Fr> ParseElement(std::string_view name, std::string_view bytes);

// All but the range of the elements, and of the points, which the device checks.
absl::Status CheckProveItem(const ProveItem& item, Source source, uint32_t cell_size);
absl::Status CheckCellBatch(const CellBatch& batch, uint32_t cell_size);

// Where the first element at or above the modulus is. `flags` are the device's, one for each equal
// share of the elements.
std::optional<size_t> FindOutOfRange(std::span<const uint8_t> flags,
                                     std::span<const Fr::Bytes> elements);

void CopyCord(const absl::Cord& cord, void* target);

}  // namespace fk20
