// The two file formats of a setup, down to the bytes of its points.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace fk20 {

inline constexpr size_t kG2Points = 65;
// Ten times the size of the mainnet setup.
inline constexpr size_t kLargestSetupFile = size_t{8} << 20;

struct SetupSection {
  std::string_view name;            // As in the JSON form.
  std::vector<std::string> points;  // Compressed.
  std::vector<size_t> lines;        // Of each point, in the text form.

  // For messages: "line 7 (g1_lagrange, point 4)".
  std::string Where(size_t index) const;
};

// The sections have the right counts and the points the right sizes. Only JSON may lack `lagrange`.
struct SetupFile {
  SetupSection lagrange = {"g1_lagrange"}, g2 = {"g2_monomial"}, monomial = {"g1_monomial"};
};

// Tells the formats apart by content, which may be UTF-8 or UTF-16.
absl::StatusOr<SetupFile> ParseSetupFile(std::string_view content);

// From the packed points of each section, in the order of SetupFile.
absl::StatusOr<SetupFile> SplitSetupPoints(const std::array<std::string_view, 3>& packed);

}  // namespace fk20
