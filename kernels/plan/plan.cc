#include "kernels/plan/plan.h"

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "kernels/base/status.h"

namespace fk20 {
namespace {

using Kind = Circuit::Node::Kind;

class Compiler {
 public:
  Compiler(const Circuit& circuit, std::span<const Circuit::Value> outputs)
      : nodes_(circuit.nodes()), slot_(nodes_.size()), readers_(nodes_.size()) {
    plan_.inputs = circuit.inputs();
    plan_.outputs = outputs.size();
    for (uint32_t i = 0; i < plan_.inputs; ++i) Pin(i);
    for (const Circuit::Value output : outputs) {
      Require(output.unit == Unit::One());
      Pin(output.node);
    }
  }

  Plan Run() && {
    std::map<Circuit::Depth, std::vector<uint32_t>> layers;
    for (uint32_t i = nodes_.size(); i-- > plan_.inputs;) {
      if (readers_[i] == 0) continue;
      layers[nodes_[i].depth].push_back(i);
      for (const uint32_t operand : Operands(i)) ++readers_[operand];
    }
    for (const auto& [depth, layer] : layers) {
      for (const uint32_t i : layer) {
        if (!slot_[i]) slot_[i] = TakeSlot();
      }
      depth.additions == 0 ? EmitScalings(layer) : EmitAdditions(layer);
      for (const uint32_t i : layer) {
        for (const uint32_t operand : Operands(i)) {
          if (--readers_[operand] == 0) free_slots_.push_back(*slot_[operand]);
        }
      }
    }
    return std::move(plan_);
  }

 private:
  // Gives a node the next slot, for good.
  void Pin(uint32_t node) {
    Require(!slot_[node]);
    slot_[node] = plan_.slots++;
    ++readers_[node];
  }

  uint32_t TakeSlot() {
    if (free_slots_.empty()) return plan_.slots++;
    const uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }

  std::vector<uint32_t> Operands(uint32_t i) const {
    if (nodes_[i].kind == Kind::kScale) return {nodes_[i].first};
    return {nodes_[i].first, nodes_[i].second};
  }

  void EmitAdditions(std::span<const uint32_t> layer) {
    plan_.layers.push_back(
        {.is_scaling = false, .first = static_cast<uint32_t>(plan_.adds.size())});
    for (const uint32_t i : layer) {
      const Circuit::Node& node = nodes_[i];
      plan_.adds.push_back({*slot_[i], *slot_[node.first], *slot_[node.second], node.unit});
    }
    plan_.layers.back().count = layer.size();
  }

  void EmitScalings(std::span<const uint32_t> layer) {
    const auto first = static_cast<uint32_t>(plan_.scales.size());
    std::map<std::string, size_t> unpaired;
    for (const uint32_t i : layer) {
      const Circuit::Node& node = nodes_[i];
      const auto [entry, is_new] =
          unpaired.try_emplace(node.constant.ToBytes().bytes(), plan_.scales.size());
      if (is_new) {
        const std::vector<ChainStep> chain = MakeChain(node.constant);
        plan_.scales.push_back({.first_step = static_cast<uint32_t>(plan_.steps.size()),
                                .steps = static_cast<uint32_t>(chain.size())});
        plan_.steps.insert(plan_.steps.end(), chain.begin(), chain.end());
      }
      ScaleOp& op = plan_.scales[entry->second];
      op.target[op.ways] = *slot_[i];
      op.source[op.ways] = *slot_[node.first];
      if (++op.ways == ScaleOp::kMaxWays) unpaired.erase(entry);
    }
    plan_.layers.push_back({true, first, static_cast<uint32_t>(plan_.scales.size()) - first});
  }

  const std::vector<Circuit::Node>& nodes_;
  std::vector<std::optional<uint32_t>> slot_;
  std::vector<uint32_t> readers_;  // Those that have not run yet.
  std::vector<uint32_t> free_slots_;
  Plan plan_;
};

}  // namespace

Plan Compile(const Circuit& circuit, std::span<const Circuit::Value> outputs) {
  return Compiler(circuit, outputs).Run();
}

}  // namespace fk20
