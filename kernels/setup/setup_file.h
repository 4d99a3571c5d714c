// The two file formats of a setup, down to the bytes of its points.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/base/spec.h"
#include "kernels/base/status.h"

namespace fk20 {

inline constexpr size_t kG2Points = 65;

struct SetupSection {
  std::string_view name;      // As in the JSON form.
  size_t count, bytes;        // How many points it should have, and how large.
  std::string points;         // Compressed, and packed.
  std::vector<size_t> lines;  // Of each point, in the text form.

  size_t size() const { return points.size() / bytes; }
  std::string_view operator[](size_t i) const {
    return std::string_view(points).substr(i * bytes, bytes);
  }

  // For messages: "line 7 (point 4 of g1_lagrange)".
  std::string Where(size_t index) const;
};

// The sections have the right counts. Only JSON may lack `lagrange`.
struct SetupFile {
  SetupSection lagrange = {"g1_lagrange", kElementsPerBlob, kBytesPerPoint};
  SetupSection g2 = {"g2_monomial", kG2Points, 2 * kBytesPerPoint};
  SetupSection monomial = {"g1_monomial", kElementsPerBlob, kBytesPerPoint};

  // In the order of the text form.
  std::array<SetupSection*, 3> sections() { return {&lagrange, &g2, &monomial}; }
};

// Tells the formats apart by content, which may be UTF-8 or UTF-16.
Result<SetupFile> ParseSetupFile(std::string_view content);

// From the packed points of each section, in the order of SetupFile.
Result<SetupFile> SetupFromSections(const std::array<std::string_view, 3>& packed);

}  // namespace fk20
