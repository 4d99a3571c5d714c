// The end of stage 2: from remainders to the comb's digits, in the order that stage 3 reads them.
#pragma once

#include <cstdint>

#include "kernels/field/field.h"
#include "kernels/stages/comb.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// All the blobs' scalars for one MSM lie together, and so do the threads that read that MSM's part
// of the table.
struct RecodeScalars {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "2 recode scalars";

  Geometry geometry;
  uint32_t msms, blobs;
  const CombFactor* factors;  // [msm]
  const Fr* remainders;       // [half][blob][k][l]
  CombScalar* scalars;        // [msm][blob][l]

  uint32_t size() const { return msms * blobs * geometry.l; }

  FK20_HD void operator()(uint32_t index) const {
    const auto [l, k] = geometry;
    const uint32_t i = index % l, blob = index / l % blobs, msm = index / l / blobs;
    const uint32_t cell = blob * k + (msm < k ? msm : blobs * k + msm - k);
    scalars[index] = CombScalar::From(remainders[cell * l + i], factors[msm]);
  }
};

// Turns each base's digits for all steps into each step's digits for all bases, 32 by 32 bits at a
// time. A group's digits are then one bit field.
struct TransposeDigits {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "2 transpose digits";

  Comb comb;
  uint32_t rows;              // One for each MSM of each blob.
  const CombScalar* scalars;  // [row][l]
  uint32_t* digits;           // [row][step][half][bases / 32]

  FK20_HD uint32_t words_per_step() const { return 2 * comb.bases() / 32; }
  FK20_HD uint32_t squares_per_word() const { return (comb.steps() + 31) / 32; }
  uint32_t size() const { return rows * squares_per_word() * words_per_step(); }

  FK20_HD void operator()(uint32_t index) const {
    const uint32_t words = words_per_step(), word = index % words;
    const uint32_t first_step = index / words % squares_per_word() * 32;
    const uint32_t row = index / words / squares_per_word();
    const uint32_t half = word / (words / 2), first_base = word % (words / 2) * 32;

    uint32_t square[32];
    FK20_UNROLL
    for (uint32_t run = 0; run < 32; run += kShortestCell) {
      const uint32_t base = first_base + run, bit = base / comb.l * comb.steps() + first_step;
      const CombScalar* terms = scalars + row * comb.l + base % comb.l;
      FK20_UNROLL
      for (uint32_t i = 0; i < kShortestCell; ++i) {
        square[run + i] = terms[i].half[half].limb[bit / 32] >> bit % 32;
      }
    }
    Transpose<16>(square);
    uint32_t* target = digits + (row * comb.steps() + first_step) * words + word;
    FK20_UNROLL
    for (uint32_t step = 0; step < 32; ++step) {
      if (step < comb.steps()) target[step * words] = square[step];
    }
  }

 private:
  static constexpr uint32_t kShortestCell = 16;

  // Swaps the blocks beside the diagonal, and then does the same within all four blocks.
  template <uint32_t kBlock>
  FK20_HD static void Transpose(uint32_t (&square)[32]) {
    constexpr uint32_t kLowBlocks = ~0U / ((1U << kBlock) + 1);
    FK20_UNROLL
    FK20_UNROLL_ON_HOST
    for (uint32_t pair = 0; pair < 16; ++pair) {
      const uint32_t i = pair / kBlock * kBlock + pair;
      const uint32_t change = (square[i] >> kBlock ^ square[i | kBlock]) & kLowBlocks;
      square[i] ^= change << kBlock;
      square[i | kBlock] ^= change;
    }
    if constexpr (kBlock > 1) Transpose<kBlock / 2>(square);
  }
};

}  // namespace fk20
