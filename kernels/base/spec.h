// The sizes that the Ethereum KZG specification fixes, and the geometry that follows from a cell
// size.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fk20 {

inline constexpr uint32_t kElementsPerBlob = 4096;
inline constexpr size_t kBytesPerElement = 32;
inline constexpr size_t kBytesPerPoint = 48;
inline constexpr size_t kBytesPerHash = 32;
inline constexpr size_t kBytesPerBlob = kElementsPerBlob * kBytesPerElement;

// Field elements per cell: EIP-7594's, and every size that an engine can hold.
inline constexpr uint32_t kDefaultCellSize = 64;
inline constexpr std::array<uint32_t, 3> kCellSizes = {64, 32, 16};

// Cells in an extended blob. The first half of them are the blob itself.
constexpr uint32_t CellsPerBlob(uint32_t cell_size) { return 2 * kElementsPerBlob / cell_size; }

constexpr size_t BytesPerCell(uint32_t cell_size) { return cell_size * kBytesPerElement; }

}  // namespace fk20
