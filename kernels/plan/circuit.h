#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "kernels/curve/g1.h"
#include "kernels/field/field.h"

namespace fk20 {

// A linear map, written out as additions and multiplications by constants ("scalings"). On points a
// scaling costs as much as 110 additions, and a unit almost nothing. So values carry their units
// along, unapplied, until an addition or a scaling absorbs them; and no sum is computed twice.
class Circuit {
 public:
  struct Value {
    uint32_t node;
    Unit unit;

    friend Value operator*(Unit factor, Value value) { return {value.node, factor * value.unit}; }
  };
  using Values = std::vector<Value>;

  // When a node can be ready: after `scalings` rounds of those, and `additions` rounds since.
  struct Depth {
    uint32_t scalings = 0, additions = 0;

    auto operator<=>(const Depth&) const = default;
  };

  struct Node {
    enum class Kind : uint8_t { kInput, kAdd, kScale };
    Kind kind = Kind::kInput;
    uint32_t first = 0, second = 0;  // kAdd is first + unit * second.
    Unit unit;
    Fr constant = Fr::Zero();  // kScale is constant * first.
    Depth depth;
  };

  explicit Circuit(uint32_t inputs) : inputs_(inputs), nodes_(inputs) {}

  Values Inputs() const;

  // The result has a's unit.
  Value Add(Value a, Value b);
  Value Subtract(Value a, Value b) { return Add(a, Unit::MinusOne() * b); }
  Value Scale(const Fr& constant, Value value);
  // Adds up at least one term, in the order that finishes soonest.
  Value Sum(Values terms);

  // Takes `map` as the matrix from its inputs to `outputs`, and applies that matrix, or its
  // transpose, to values of this circuit. Either way costs about as many operations as `map` has.
  Values Apply(const Circuit& map, std::span<const Value> outputs, Values arguments);
  Values ApplyTransposed(const Circuit& map, std::span<const Value> outputs,
                         std::span<const Value> arguments);

  uint32_t inputs() const { return inputs_; }
  // The inputs first, and operands before their users.
  const std::vector<Node>& nodes() const { return nodes_; }

 private:
  uint32_t Append(const Node& node);

  uint32_t inputs_;
  std::vector<Node> nodes_;
  std::map<std::tuple<uint32_t, uint32_t, uint8_t>, uint32_t> sums_;
};

}  // namespace fk20
