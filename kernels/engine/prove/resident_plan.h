#pragma once

#include <cstdint>
#include <vector>

#include "kernels/base/status.h"
#include "kernels/device/arena.h"
#include "kernels/plan/plan.h"

namespace fk20 {

// A plan whose operations are on a device.
class ResidentPlan {
 public:
  static Result<ResidentPlan> Create(Arena& arena, Stream& stream, const Plan& plan);

  uint32_t inputs() const { return inputs_; }
  uint32_t outputs() const { return outputs_; }
  uint32_t slots() const { return slots_; }

  // `slots` is [slot][column], and starts with the inputs. Returns the outputs, which lie within
  // it.
  const G1* Run(Stream& stream, G1* slots, uint32_t columns) const;

  // Estimates the time of a run, in point operations.
  double Time(const DeviceShape& shape, uint32_t columns) const;

 private:
  ResidentPlan() = default;

  Stage LayerStage(const Plan::Layer& layer, G1* slots, uint32_t columns) const;

  uint32_t inputs_ = 0, outputs_ = 0, slots_ = 0;
  std::vector<Plan::Layer> layers_;
  const AddOp* adds_ = nullptr;
  const ScaleOp* scales_ = nullptr;
  const ChainStep* steps_ = nullptr;
};

}  // namespace fk20
