// A circuit as data that two generic kernels can run: layers of independent operations on slots.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/curve/chain.h"
#include "kernels/curve/g1.h"
#include "kernels/plan/circuit.h"

namespace fk20 {

// target = first + unit * second.
struct alignas(16) AddOp {
  uint32_t target, first, second;
  Unit unit;
};

// One constant, applied to one slot or to two. A warp shares its constant, so pairs fill warps.
struct ScaleOp {
  static constexpr uint32_t kMaxWays = 2;

  uint32_t ways;
  uint32_t target[kMaxWays], source[kMaxWays];
  uint32_t first_step, steps;
};

struct Plan {
  // A range of `scales` or of `adds`. No operation writes a slot that its layer reads.
  struct Layer {
    bool is_scaling;
    uint32_t first, count;
  };

  // The inputs are the first slots, and are never overwritten. The outputs follow them.
  uint32_t inputs = 0, outputs = 0, slots = 0;
  std::vector<Layer> layers;
  std::vector<AddOp> adds;
  std::vector<ScaleOp> scales;
  std::vector<ChainStep> steps;
};

// Runs every node as early as it can, and reuses the slots of spent ones. The outputs must be
// different nodes, none an input, with no unit left to apply.
Plan Compile(const Circuit& circuit, std::span<const Circuit::Value> outputs);

}  // namespace fk20
