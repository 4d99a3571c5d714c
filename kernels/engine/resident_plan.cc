#include "kernels/engine/resident_plan.h"

#include "kernels/status_macros.h"

namespace fk20 {
namespace {

constexpr double kAdditionsPerScaling = 110;

}  // namespace

absl::StatusOr<ResidentPlan> ResidentPlan::Create(Device& device, Stream& stream,
                                                  const Plan& plan) {
  ResidentPlan result;
  result.inputs_ = plan.inputs;
  result.slots_ = plan.slots;
  result.layers_ = plan.layers;
  FK20_ASSIGN_OR_RETURN(result.adds_, device.Copy<AddOp>(stream, plan.adds));
  FK20_ASSIGN_OR_RETURN(result.scales_, device.Copy<ScaleOp>(stream, plan.scales));
  FK20_ASSIGN_OR_RETURN(result.steps_, device.Copy<ChainStep>(stream, plan.steps));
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
    time += DeviceShape::kLaunchTime;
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
