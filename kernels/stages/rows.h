// Between remainders and coefficients, a row at a time: the end of stage 1, and stage 2.
#pragma once

#include <cstdint>

#include "kernels/field/field.h"
#include "kernels/ntt/roots.h"
#include "kernels/ntt/tile.h"
#include "kernels/stages/stage.h"

namespace fk20 {

inline constexpr uint32_t kTilesPerBlob = kElementsPerBlob / Tile::kSize;

// The coefficients, from the remainders of the first k cells.
struct InterpolateRows {
  static constexpr auto kKind = StageKind::kTile;
  static constexpr auto kName = "1 interpolate rows";

  RootTables roots;
  Geometry geometry;
  Fr inverse_of_k;
  uint32_t blobs;
  const Fr* remainders;  // [blob][k][l]
  Fr* coefficients;      // [blob][4096]

  uint32_t size() const { return blobs * kTilesPerBlob; }

  FK20_HD void operator()(const auto& tile, uint32_t index) const {
    const auto place = [&](uint32_t x) {
      return index / kTilesPerBlob * kElementsPerBlob +
             geometry.FromRowOrder(index % kTilesPerBlob * Tile::kSize + x);
    };
    tile.ForEach(Tile::kSize, [&](uint32_t x) { tile[x] = remainders[place(x)]; });
    tile.Interpolate(roots, geometry.k, [](uint32_t) { return 0U; });
    tile.ForEachScaled(Tile::kSize, inverse_of_k,
                       [&](uint32_t x, const Fr& value) { coefficients[place(x)] = value; });
  }
};

// The remainders of one half of the 2k cells, or of both. The first half is the blob itself. FK20's
// Toeplitz rows are the P_i, shifted by one place, so these are also the NTTs of those rows, but
// for a factor that RecodeScalars supplies.
struct EvaluateRows {
  static constexpr auto kKind = StageKind::kTile;
  static constexpr auto kName = "2 evaluate rows";

  RootTables roots;
  Geometry geometry;
  uint32_t blobs, first_half, end_half;
  const Fr* coefficients;  // [blob][4096]
  Fr* remainders;          // [half][blob][k][l]

  uint32_t size() const { return (end_half - first_half) * blobs * kTilesPerBlob; }

  FK20_HD void operator()(const auto& tile, uint32_t index) const {
    const uint32_t blob = index / kTilesPerBlob % blobs;
    const uint32_t half = first_half + index / kTilesPerBlob / blobs;
    const auto place = [&](uint32_t x) {
      return geometry.FromRowOrder(index % kTilesPerBlob * Tile::kSize + x);
    };
    const Fr* source = coefficients + blob * kElementsPerBlob;
    Fr* target = remainders + (half * blobs + blob) * kElementsPerBlob;
    tile.ForEach(Tile::kSize, [&](uint32_t x) { tile[x] = source[place(x)]; });
    tile.Evaluate(roots, geometry.k, [&](uint32_t) { return half; });
    tile.ForEach(Tile::kSize, [&](uint32_t x) { target[place(x)] = tile[x]; });
  }
};

}  // namespace fk20
