#pragma once

#include <cstdint>

#include "kernels/field/field.h"
#include "kernels/ntt/tile.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// p(z) and (p(X) - p(z)) / (X - z), by Horner's rule, which needs no case for a z in the domain.
// Each thread takes a run of coefficients, and a scan tells it what comes down from the runs above.
struct DivideByLinear {
  static constexpr auto kKind = StageKind::kTile;
  static constexpr auto kName = "divide by X - z";
  static constexpr uint32_t kRuns = Tile::kSize / 2, kRunLength = kElementsPerBlob / kRuns;

  uint32_t blobs;
  const Fr* coefficients;  // [blob][4096]
  const Fr* points;        // [blob]
  Fr* quotients;           // [blob][4096]
  Fr::Bytes* values;       // [blob]

  uint32_t size() const { return blobs; }

  FK20_HD void operator()(const auto& tile, uint32_t blob) const {
    const Fr z = points[blob];
    const Fr* p = coefficients + blob * kElementsPerBlob;
    Fr* quotient = quotients + blob * kElementsPerBlob;
    const auto horner = [&](uint32_t run, Fr carry) {
      FK20_NO_UNROLL
      for (uint32_t i = (run + 1) * kRunLength; i-- > run * kRunLength;) {
        quotient[i] = carry;
        carry = carry * z + p[i];
      }
      return carry;
    };
    tile.ForEach(kRuns, [&](uint32_t run) { tile[run] = horner(run, Fr::Zero()); });

    Fr power = z;
    for (uint32_t i = 1; i < kRunLength; i *= 2) power = power.Square();
    uint32_t from = 0;  // The halves of the tile take turns.
    for (uint32_t gap = 1; gap < kRuns; gap *= 2, power = power.Square(), from ^= kRuns) {
      tile.ForEach(kRuns, [&](uint32_t run) {
        const Fr above = run + gap < kRuns ? tile[from + run + gap] : Fr::Zero();
        tile[(from ^ kRuns) + run] = tile[from + run] + above * power;
      });
    }

    tile.ForEach(kRuns, [&](uint32_t run) {
      const Fr rest = horner(run, run + 1 < kRuns ? tile[from + run + 1] : Fr::Zero());
      if (run == 0) values[blob] = rest.ToBytes();
    });
  }
};

}  // namespace fk20
