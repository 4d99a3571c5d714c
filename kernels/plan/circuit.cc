#include "kernels/plan/circuit.h"

#include <algorithm>
#include <functional>

#include "kernels/base/status.h"

namespace fk20 {

using Kind = Circuit::Node::Kind;

Circuit::Values Circuit::Inputs() const {
  Values values;
  for (uint32_t i = 0; i < inputs_; ++i) values.push_back({i, Unit::One()});
  return values;
}

Circuit::Value Circuit::Add(Value a, Value b) {
  const Unit unit = b.unit * a.unit.Inverse();
  const auto [sum, is_new] = sums_.try_emplace({a.node, b.node, unit.exponent});
  if (is_new) {
    Depth depth = std::max(nodes_[a.node].depth, nodes_[b.node].depth);
    ++depth.additions;
    sum->second = Append(
        {.kind = Kind::kAdd, .first = a.node, .second = b.node, .unit = unit, .depth = depth});
  }
  return {sum->second, a.unit};
}

Circuit::Value Circuit::Scale(const Fr& constant, Value value) {
  for (Unit unit; unit.exponent < 6; ++unit.exponent) {
    if (constant == unit.ToScalar()) return unit * value;
  }
  return {Append({.kind = Kind::kScale,
                  .first = value.node,
                  .constant = constant * value.unit.ToScalar(),
                  .depth = {.scalings = nodes_[value.node].depth.scalings + 1}}),
          Unit::One()};
}

Circuit::Value Circuit::Sum(Values terms) {
  Require(!terms.empty());
  while (terms.size() > 1) {
    std::ranges::stable_sort(terms, std::greater(),
                             [&](Value term) { return nodes_[term.node].depth; });
    const Value earliest = terms.back();
    terms.pop_back();
    terms.back() = Add(terms.back(), earliest);
  }
  return terms.front();
}

Circuit::Values Circuit::Apply(const Circuit& map, std::span<const Value> outputs,
                               Values arguments) {
  Require(arguments.size() == map.inputs_);
  Values& values = arguments;
  for (const Node& node : std::span(map.nodes_).subspan(map.inputs_)) {
    values.push_back(node.kind == Kind::kAdd
                         ? Add(values[node.first], node.unit * values[node.second])
                         : Scale(node.constant, values[node.first]));
  }
  Values results;
  for (const Value output : outputs) results.push_back(output.unit * values[output.node]);
  return results;
}

// Tellegen's principle: reverse every edge. A node becomes the sum of what its users send back.
Circuit::Values Circuit::ApplyTransposed(const Circuit& map, std::span<const Value> outputs,
                                         std::span<const Value> arguments) {
  Require(arguments.size() == outputs.size());
  std::vector<Values> received(map.nodes_.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    received[outputs[i].node].push_back(outputs[i].unit * arguments[i]);
  }
  for (size_t i = map.nodes_.size(); i-- > map.inputs_;) {
    if (received[i].empty()) continue;
    const Node& node = map.nodes_[i];
    const Value sum = Sum(received[i]);
    if (node.kind == Kind::kAdd) {
      received[node.first].push_back(sum);
      received[node.second].push_back(node.unit * sum);
    } else {
      received[node.first].push_back(Scale(node.constant, sum));
    }
  }
  Values results;
  for (uint32_t i = 0; i < map.inputs_; ++i) results.push_back(Sum(received[i]));
  return results;
}

uint32_t Circuit::Append(const Node& node) {
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

}  // namespace fk20
