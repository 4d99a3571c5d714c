// Stage 4: one layer of a plan, for many columns of slots at once. A column is a blob.
#pragma once

#include <cstdint>

#include "kernels/curve/chain.h"
#include "kernels/curve/g1.h"
#include "kernels/plan/plan.h"
#include "kernels/stages/stage.h"

namespace fk20 {

struct AddLayer {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "4 additions";
  static constexpr Laws kLaws = {.team = true, .tensor = true};

  const AddOp* ops;
  uint32_t count, columns;
  G1* slots;  // [slot][column]

  Extent extent() const { return {1, count * columns}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t index) const {
    const AddOp op = ops[index / columns];
    G1* column = slots + index % columns;
    const auto first = Law::From(column[op.first * columns]);
    const auto second = Law::From(column[op.second * columns]);
    column[op.target * columns] = Law::ToG1(Law::Add(first, op.unit * second));
  }
};

// A row for each constant, so that a warp follows one chain.
struct ScaleLayer {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "4 scalings";
  static constexpr Laws kLaws = {.team = true, .tensor = true};

  const ScaleOp* ops;
  const ChainStep* steps;
  uint32_t count, columns;
  G1* slots;  // [slot][column]

  Extent extent() const { return {count, ScaleOp::kMaxWays * columns}; }

  template <typename Law>
  FK20_HD void Run(uint32_t row, uint32_t index) const {
    const ScaleOp& op = ops[row];
    const bool wanted = index / columns < op.ways;
    if (!Law::F::ForAnyThread(wanted)) return;
    const uint32_t way = wanted ? index / columns : 0;
    G1* column = slots + index % columns;
    const auto source = Law::From(column[op.source[way] * columns]);
    const G1 product = Law::ToG1(ApplyChain<Law>(source, steps + op.first_step, op.steps));
    if (wanted) column[op.target[way] * columns] = product;
  }
};

}  // namespace fk20
