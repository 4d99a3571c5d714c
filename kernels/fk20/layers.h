// Stage 4: one layer of a plan, for many columns of slots at once. A column is a blob.
#pragma once

#include <cstdint>

#include "kernels/curve/chain.h"
#include "kernels/curve/g1.h"
#include "kernels/fk20/stage.h"
#include "kernels/plan/plan.h"

namespace fk20 {

struct AddLayer {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "4 additions";

  const AddOp* ops;
  uint32_t count, columns;
  G1* slots;  // [slot][column]

  Extent extent() const { return {1, count * columns}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t index) const {
    const AddOp op = ops[index / columns];
    G1* column = slots + index % columns;
    const G1 second = op.unit * column[op.second * columns];
    column[op.target * columns] = Law::Add(column[op.first * columns], second);
  }
};

// A row for each constant, so that a warp follows one chain.
struct ScaleLayer {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "4 scalings";

  const ScaleOp* ops;
  const ChainStep* steps;
  uint32_t count, columns;
  G1* slots;  // [slot][column]

  Extent extent() const { return {count, ScaleOp::kMaxWays * columns}; }

  template <typename Law>
  FK20_HD void Run(uint32_t row, uint32_t index) const {
    const ScaleOp& op = ops[row];
    const uint32_t way = index / columns;
    if (way >= op.ways) return;
    G1* column = slots + index % columns;
    const G1 source = column[op.source[way] * columns];
    column[op.target[way] * columns] = ApplyChain<Law>(source, steps + op.first_step, op.steps);
  }
};

}  // namespace fk20
