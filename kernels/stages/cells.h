// Stage 1, between the elements of cells and their remainders.
#pragma once

#include <cstdint>

#include "kernels/field/field.h"
#include "kernels/ntt/roots.h"
#include "kernels/ntt/tile.h"
#include "kernels/stages/rows.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// Parses cells, checks their range, and finds their remainders. With l = 1 it only does the first
// two.
struct InterpolateCells {
  static constexpr auto kKind = StageKind::kTile;
  static constexpr auto kName = "1 interpolate cells";

  RootTables roots;
  Geometry geometry;
  Fr inverse_of_l;
  uint32_t cells;
  const Fr::Bytes* elements;     // [cell][l]
  const uint16_t* cell_indices;  // [cell], or null for whole blobs.
  Fr* remainders;                // [cell][l]
  uint8_t* out_of_range;         // [cell]
  Fr offset = Fr::Zero();        // Added to each constant term.

  uint32_t size() const { return (cells * geometry.l + Tile::kSize - 1) / Tile::kSize; }

  FK20_HD void operator()(const auto& tile, uint32_t index) const {
    const uint32_t l = geometry.l, first = index * Tile::kSize, first_cell = first / l;
    const uint32_t count = cells * l - first < Tile::kSize ? cells * l - first : Tile::kSize;
    tile.ForEach(count / l, [&](uint32_t n) { out_of_range[first_cell + n] = 0; });
    tile.ForEach(Tile::kSize, [&](uint32_t x) {
      const Fr::Number number = x < count ? elements[first + x].value() : Fr::Number{};
      const bool in_range = Fr::IsCanonical(number);
      if (!in_range) out_of_range[(first + x) / l] = 1;
      tile[x] = Select(in_range, Fr::FromMontgomery(number), Fr::Zero());
    });
    tile.Interpolate(roots, l, [&](uint32_t n) -> uint32_t {
      const uint32_t cell = first_cell + n;
      return cell_indices != nullptr && cell < cells ? cell_indices[cell] : cell & (geometry.k - 1);
    });
    // The numbers were taken for Montgomery forms, so everything is still R times too small.
    const Fr scale = Fr::Reduce(inverse_of_l.montgomery());
    tile.ForEachScaled(count, scale, [&](uint32_t x, const Fr& coefficient) {
      remainders[first + x] = (x & (l - 1)) == 0 ? coefficient + offset : coefficient;
    });
  }
};

// The cells of each extended blob from the given half on, from their remainders.
struct EvaluateCells {
  static constexpr auto kKind = StageKind::kTile;
  static constexpr auto kName = "1 evaluate cells";

  RootTables roots;
  Geometry geometry;
  uint32_t blobs, first_half;
  const Fr* remainders;  // [half][blob][k][l]
  Fr::Bytes* elements;   // [blob][2k][l]

  uint32_t size() const { return (2 - first_half) * blobs * kTilesPerBlob; }

  FK20_HD void operator()(const auto& tile, uint32_t index) const {
    index += first_half * blobs * kTilesPerBlob;
    const uint32_t blob = index / kTilesPerBlob % blobs, half = index / kTilesPerBlob / blobs;
    const uint32_t first =
        (2 * blob + half) * kElementsPerBlob + index % kTilesPerBlob * Tile::kSize;
    const uint32_t first_cell = first / geometry.l % (2 * geometry.k);
    tile.ForEach(Tile::kSize, [&](uint32_t x) { tile[x] = remainders[index * Tile::kSize + x]; });
    tile.Evaluate(roots, geometry.l, [&](uint32_t n) { return first_cell + n; });
    // The Montgomery form of a value over R is the plain number.
    tile.ForEachScaled(Tile::kSize, Fr::FromMontgomery({1}), [&](uint32_t x, const Fr& value) {
      elements[first + x] = Fr::Bytes(value.montgomery());
    });
  }
};

}  // namespace fk20
