// What a CPU does in its own way, once for each instruction set.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/base/seed.h"
#include "kernels/base/status.h"
#include "kernels/base/thread_pool.h"
#include "kernels/curve/encoding.h"
#include "kernels/curve/miller.h"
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

struct WeightedRow {
  Fr weight;
  const Fr* values;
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

  // As `Decode` of curve/encoding.h. It allocates nothing.
  virtual void Decode(std::span<const CompressedPoint> compressed, DecodedPoint* points) const = 0;

  // The same, and quicker for a hundred points or more, but it gives up at bytes that are no point
  // of the curve. It misses a stray with a chance below 2^-101, over seeds that the points' author
  // cannot foresee.
  enum class Batch : uint8_t { kAllGood, kHasStrays, kGivenUp };
  virtual Batch DecodeBatch(std::span<const CompressedPoint> compressed, const Seed& seed,
                            DecodedPoint* points) const = 0;

  // Sum i is that of row i of `points`, whose rows are equally long. There are kMostLanes of them.
  virtual void SumRows(std::span<const Affine> points, G1* sums) const = 0;

  // An MSM. The shorter its longest scalar, the quicker it is.
  virtual G1 SumMultiples(std::span<const Multiple> terms) const = 0;

  // The rows are as long as `sum`, which is a power of two.
  virtual void Combine(std::span<const WeightedRow> rows, std::span<Fr> sum) const = 0;

  // As Tile::Interpolate, for as many cells as there are indices. The tile's other values must be
  // set, and mean nothing afterwards.
  virtual void Interpolate(Fr (&cells)[Tile::kSize], uint32_t l,
                           std::span<const uint32_t> indices) const = 0;

  // From the values of e(X^2) + X o(X^2) at the first roots of ntt/roots.h, to those of
  // 2 (e + z o) at half as many.
  virtual void Halve(std::span<Fr> values, const Fr& z) const = 0;

  // Whether the product of the two is 1. It allocates nothing.
  virtual bool Cancel(const Pairing& first, const Pairing& second) const = 0;

 protected:
  ~CpuCode() = default;
};

// `isa` is one of kCpuIsas. Fails if it is not, or if this CPU lacks it.
Result<const CpuCode*> ChooseCpuCode(std::string_view isa);

const CpuCode& ScalarCode();
const CpuCode* IfmaCode();  // Null on a CPU that lacks it.
const CpuCode& PortableCode();
const CpuCode& QuickestCode();

// Runs a stage of tiles. T is Tile, or made from it.
template <typename T, typename S>
void RunTiles(const S& stage, ThreadPool& pool) {
  pool.ForEach(stage.size(), [&](uint32_t i) {
    Fr storage[Tile::kSize];
    stage(T(storage), i);
  });
}

// The whole of an MSM whose window n, of `width` bits, has the sums 2n and 2n + 1 for the halves.
G1 JoinWindows(std::span<const G1> sums, uint32_t width);

// How many bits hold every half of every scalar, with its sign.
uint32_t SignedBits(std::span<const Multiple> terms);

}  // namespace fk20
