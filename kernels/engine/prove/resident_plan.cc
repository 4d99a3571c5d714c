#include "kernels/engine/prove/resident_plan.h"

#include "kernels/base/status.h"

namespace fk20 {
namespace {

constexpr double kAdditionsPerScaling = 110;

}  // namespace

Result<ResidentPlan> ResidentPlan::Create(Arena& arena, Stream& stream, const Plan& plan) {
  ResidentPlan result;
  result.inputs_ = plan.inputs;
  result.outputs_ = plan.outputs;
  result.slots_ = plan.slots;
  result.layers_ = plan.layers;
  FK20_ASSIGN_OR_RETURN(result.adds_, arena.Copy<AddOp>(stream, plan.adds));
  FK20_ASSIGN_OR_RETURN(result.scales_, arena.Copy<ScaleOp>(stream, plan.scales));
  FK20_ASSIGN_OR_RETURN(result.steps_, arena.Copy<ChainStep>(stream, plan.steps));
  return result;
}

const G1* ResidentPlan::Run(Stream& stream, G1* slots, uint32_t columns) const {
  for (const Plan::Layer& layer : layers_) stream.Launch(LayerStage(layer, slots, columns));
  return slots + size_t{inputs_} * columns;
}

double ResidentPlan::Time(const DeviceShape& shape, uint32_t columns) const {
  double time = 0;
  for (const Plan::Layer& layer : layers_) {
    const Stage stage = LayerStage(layer, nullptr, columns);
    time += shape.launch_time;
    time += layer.is_scaling
                ? kAdditionsPerScaling * shape.Time(std::get<ScaleLayer>(stage).extent())
                : shape.Time(std::get<AddLayer>(stage).extent());
  }
  return time;
}

Stage ResidentPlan::LayerStage(const Plan::Layer& layer, G1* slots, uint32_t columns) const {
  if (layer.is_scaling)
    return ScaleLayer{scales_ + layer.first, steps_, layer.count, columns, slots};
  return AddLayer{adds_ + layer.first, layer.count, columns, slots};
}

}  // namespace fk20
