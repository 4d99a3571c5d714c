// Erasure decoding, in place of InterpolateRows.
//
// A cell gives one value of each row, so a blob is l Reed-Solomon words of length 2k that lack the
// same places. Let Z vanish at the s_j of the missing cells. Then P_i Z is known at every s_j, and
// has fewer than 2k coefficients. Dividing it by Z, on a coset where Z has no root, gives P_i.
#pragma once

#include <cstdint>

#include "kernels/field/field.h"
#include "kernels/ntt/roots.h"
#include "kernels/ntt/tile.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// A pattern says, for each of the 2k cells, where it is among those given, or that it is missing.
inline constexpr int16_t kMissing = -1;

struct EvaluateVanishing {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "1 evaluate vanishing";

  RootTables roots;
  Geometry geometry;
  uint32_t patterns;
  const int16_t* positions;  // [pattern][2k]
  Fr* vanishing;             // [pattern][4k]: Z under node 0, then 1/((2k)^2 Z) under node 1.

  uint32_t size() const { return patterns * 4 * geometry.k; }

  FK20_HD void operator()(uint32_t index) const {
    const uint32_t cells = 2 * geometry.k, leaf = index % (2 * cells);
    const int16_t* pattern = positions + index / (2 * cells) * cells;
    Fr z = Fr::One();
    for (uint32_t j = 0; j < cells; ++j) {
      if (pattern[j] == kMissing) z *= roots.forward[leaf] - roots.forward[j];
    }
    vanishing[index] = leaf < cells ? z : (z * Fr::FromInteger(cells * cells)).Inverse();
  }
};

struct PartialBlob {
  uint32_t pattern;
  uint32_t first_cell;  // Among all the cells given.
};

// The cells agree with some blob exactly if no quotient has more than k coefficients.
struct DecodeRows {
  static constexpr auto kKind = StageKind::kTile;
  static constexpr auto kName = "1 decode rows";
  static constexpr uint32_t kTiles = 2 * kElementsPerBlob / Tile::kSize;  // For each blob.

  RootTables roots;
  Geometry geometry;
  uint32_t blobs;
  const PartialBlob* partial_blobs;  // [blob]
  const int16_t* positions;          // [pattern][2k]
  const Fr* vanishing;               // [pattern][4k]
  const Fr* remainders;              // [cell][l]
  Fr* coefficients;                  // [blob][4096]
  uint8_t* inconsistent;             // [blob][kTiles]

  uint32_t size() const { return blobs * kTiles; }

  FK20_HD void operator()(const auto& tile, uint32_t index) const {
    const uint32_t l = geometry.l, cells = 2 * geometry.k, blob = index / kTiles;
    const PartialBlob given = partial_blobs[blob];
    const int16_t* pattern = positions + given.pattern * cells;
    const Fr* z = vanishing + given.pattern * 2 * cells;
    const auto row = [&](uint32_t x) { return (index % kTiles * Tile::kSize + x) / cells; };
    const auto domain = [](uint32_t) { return 0U; };
    const auto coset = [](uint32_t) { return 1U; };

    tile.ForEach(Tile::kSize, [&](uint32_t x) {
      const uint32_t j = x % cells;
      if (x == 0) inconsistent[index] = 0;
      tile[x] = pattern[j] == kMissing
                    ? Fr::Zero()
                    : remainders[(given.first_cell + pattern[j]) * l + row(x)] * z[j];
    });
    tile.Interpolate(roots, cells, domain);
    tile.Evaluate(roots, cells, coset);
    tile.ForEach(Tile::kSize, [&](uint32_t x) { tile[x] *= z[cells + x % cells]; });
    tile.Interpolate(roots, cells, coset);
    tile.ForEach(Tile::kSize, [&](uint32_t x) {
      const uint32_t b = x % cells;
      if (b < geometry.k) {
        coefficients[blob * kElementsPerBlob + b * l + row(x)] = tile[x];
      } else if (!tile[x].IsZero()) {
        inconsistent[index] = 1;
      }
    });
  }
};

}  // namespace fk20
