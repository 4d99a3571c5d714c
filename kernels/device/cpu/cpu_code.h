// What a CPU does in its own way, once for each instruction set.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/base/status.h"
#include "kernels/base/thread_pool.h"
#include "kernels/curve/encoding.h"
#include "kernels/curve/scalar.h"
#include "kernels/stages/stages.h"

namespace fk20 {

struct DecodedPoint {
  Affine point;
  PointFault fault;
};

// A point of the subgroup, times a scalar.
struct Multiple {
  Affine point;
  SplitScalar scalar;
};

// Any thread may use it.
class CpuCode {
 public:
  virtual std::string_view name() const = 0;
  // The items that a thread works on at once.
  static constexpr uint32_t kMostLanes = 8;
  virtual uint32_t lanes() const = 0;

  // Runs a whole stage, and leaves what its items would have left. Returns false, with
  // nothing done, if it has no quicker way than theirs.
  virtual bool Run(const Stage& stage, ThreadPool& pool) const = 0;

  // As `Decode` of curve/encoding.h, for at most lanes() points.
  virtual void Decode(std::span<const CompressedPoint> compressed, DecodedPoint* points) const = 0;

  // An MSM. The shorter its longest scalar, the quicker it is.
  virtual G1 SumMultiples(std::span<const Multiple> terms) const = 0;

 protected:
  ~CpuCode() = default;
};

// `isa` is one of kCpuIsas. Fails if it is not, or if this CPU lacks it.
Result<const CpuCode*> ChooseCpuCode(std::string_view isa);

const CpuCode& ScalarCode();
const CpuCode* IfmaCode();  // Null on a CPU that lacks it.
const CpuCode& PortableCode();

// Runs a stage of tiles. T is Tile, or made from it.
template <typename T, typename S>
void RunTiles(const S& stage, ThreadPool& pool) {
  pool.ForEach(stage.size(), [&](uint32_t i) {
    Fr storage[Tile::kSize];
    stage(T(storage), i);
  });
}

// How many bits hold every half of every scalar, with its sign.
uint32_t SignedBits(std::span<const Multiple> terms);

}  // namespace fk20
