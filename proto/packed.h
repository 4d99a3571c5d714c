// The contract's "packed" fields: entries of one size, back to back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace fk20 {

// The entries of `packed` at `indices`, which must be in range; or all, if there are no indices.
inline std::string Select(std::string packed, size_t entry_bytes,
                          std::span<const uint32_t> indices) {
  if (packed.empty() || indices.empty()) return packed;
  std::string selected;
  selected.reserve(indices.size() * entry_bytes);
  for (const uint32_t index : indices) selected.append(packed, index * entry_bytes, entry_bytes);
  return selected;
}

}  // namespace fk20
