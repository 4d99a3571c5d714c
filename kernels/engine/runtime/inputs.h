// The host's checks on what callers send. Every failure is INVALID_ARGUMENT, and names the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "kernels/base/status.h"
#include "kernels/engine/runtime/views.h"
#include "kernels/field/field.h"

namespace fk20 {

// `name` starts the message: "the proof".
Status CheckSize(std::string_view name, size_t size, size_t expected);
Result<Fr> ParseElement(std::string_view name, std::string_view bytes);

// All but the range of the elements, and of the points, which the device checks.
Status CheckProveItem(const ProveView& item, Source source, uint32_t cell_size);
Status CheckCellBatch(const CellsView& batch, uint32_t cell_size);

// Where the first element at or above the modulus is. `flags` are the device's, one for each equal
// share of the elements. If one is raised in error, the place is that of a good element.
std::optional<size_t> FindOutOfRange(std::span<const uint8_t> flags,
                                     std::span<const Fr::Bytes> elements);

}  // namespace fk20
