// The device's share of verification.
//
// A claim says that the polynomial with commitment C has the remainder I modulo X^l - s, and gives
// the proof Q. A cell is a claim, and with l = 1 so is an opening. It is true if
//
//   e(Q, [τ^l]) = e(s Q + C - [I(τ)], [1]).
//
// Both sides are linear, so claims are checked together: each gets a random weight, and these
// stages add up the weighted Q, s Q, C and I over each run of claims. The host does the rest.
//
// Sums that are zero, stale or short of a claim would satisfy that equation too. So the stages add
// a secret point to each C and a constant, new for each batch, to each I, and the host takes off
// what those must come to under this batch's weights. Whatever a stage fails to do then makes the
// equation fail.
#pragma once

#include <cstdint>

#include "kernels/curve/encoding.h"
#include "kernels/curve/g1.h"
#include "kernels/curve/group_law.h"
#include "kernels/curve/scalar.h"
#include "kernels/field/field.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// a + bλ for random a and b of 64 bits: 2^128 different scalars, at the price of 64 doublings.
struct Weight {
  static constexpr uint32_t kSignedBits = 65;

  uint32_t a[2], b[2];

  FK20_HD SplitScalar Split() const { return {{{a[0], a[1]}, {b[0], b[1]}}}; }
  FK20_HD Fr ToScalar() const {
    return Fr::Reduce(FullProduct(Split().half[1], LambdaLimbs()) + Limbs<8>{a[0], a[1]});
  }
};

struct Claim {
  Fr shift;                  // s
  uint32_t commitment;       // Among the decoded points. The proof has the claim's own index.
  uint32_t run;              // Which run it is in,
  uint32_t position, after;  // and how many of that run's claims come before and after it.
};

struct DecompressPoints {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "verify: decompress points";
  static constexpr Laws kLaws = {.team = true};

  uint32_t count;
  const CompressedPoint* compressed;
  Affine* points;
  PointFault* faults;

  Extent extent() const { return {1, count}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    Affine point;
    faults[i] = Decompress<Law>(compressed[i], point);
    points[i] = point;
  }
};

// Also finds a point that is not what its bytes say, as after a fault in the stage before.
struct CheckSubgroup {
  uint32_t count;
  const CompressedPoint* compressed;
  const Affine* points;
  PointFault* faults;

  FK20_HD Extent extent() const { return {1, count}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    const bool inside = IsInSubgroup<Law>(Law::From(G1::FromAffine(points[i])));
    const bool as_given = Compress(points[i]).value() == compressed[i].value();
    if (!(inside && as_given) && faults[i] == PointFault::kNone)
      faults[i] = PointFault::kOutsideSubgroup;
  }
};

struct WeighPoints {
  enum Term : uint8_t { kShiftedProof, kProof, kCommitment, kTerms };

  uint32_t count;
  const Claim* claims;
  const Weight* weights;
  const Affine* points;
  const Affine* offset;  // Added to each commitment.
  G1* terms;             // [claim][kTerms]

  FK20_HD Extent extent() const { return {kTerms, count}; }

  template <typename Law>
  FK20_HD void Run(uint32_t term, uint32_t i) const {
    auto point = Law::From(G1::FromAffine(points[term == kCommitment ? claims[i].commitment : i]));
    if (term == kCommitment) point = Law::Add(point, Law::From(G1::FromAffine(*offset)));
    SplitScalar scalar = weights[i].Split();
    if (term == kShiftedProof) scalar = SplitScalar::From(weights[i].ToScalar() * claims[i].shift);
    const uint32_t bits = term == kShiftedProof ? kHalfBits : Weight::kSignedBits;
    terms[i * kTerms + term] = Law::ToG1(Multiply<Law>(point, scalar, bits));
  }
};

// The terms of [I(τ)], for the sum I of each run's weighted remainders.
struct WeighPowers {
  uint32_t runs, l;
  const Fr* remainders;  // [run][l]
  const Affine* powers;  // [l]: of τ.
  G1* terms;             // [l][run]

  FK20_HD Extent extent() const { return {runs > 0 ? 1U : 0U, runs * l}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    const SplitScalar scalar = SplitScalar::From(remainders[i % runs * l + i / runs]);
    terms[i] = Law::ToG1(Multiply<Law>(Law::From(G1::FromAffine(powers[i / runs])), scalar));
  }
};

// Each is a long chain of doublings, and none needs another. The terms of a point outside the
// subgroup mean nothing, but only its own run has them.
struct WeighAndCheck : SideBySide<WeighPoints, SideBySide<WeighPowers, CheckSubgroup>> {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "verify: weigh and check points";
  static constexpr Laws kLaws = {.team = true};
};

struct WeighRemainders {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "verify: weigh remainders";

  uint32_t count, l;
  const Weight* weights;
  Fr* remainders;  // [claim][l]

  uint32_t size() const { return count * l; }

  FK20_HD void operator()(uint32_t i) const { remainders[i] *= weights[i / l].ToScalar(); }
};

// One level of a tree of sums over each run. Call it with stride 1, kFanIn, kFanIn^2, ... until the
// longest run is covered.
template <typename T>
struct SumRuns {
  static constexpr uint32_t kFanIn = 4;

  uint32_t count, width, stride;
  const Claim* claims;
  T* values;  // [claim][width]
  T* totals;  // [run][width]

  // How many values, `stride` claims apart, item i adds up.
  FK20_HD uint32_t Addends(uint32_t i) const {
    const Claim& claim = claims[i / width];
    if (claim.position % (stride * kFanIn) != 0) return 0;
    return claim.after < stride * kFanIn ? claim.after / stride + 1 : kFanIn;
  }
  FK20_HD const T& Addend(uint32_t i, uint32_t n) const { return values[i + n * stride * width]; }
  FK20_HD void Keep(uint32_t i, const T& sum) const {
    const Claim& claim = claims[i / width];
    values[i] = sum;
    if (claim.position == 0) totals[claim.run * width + i % width] = sum;
  }
};

struct SumScalarRuns : SumRuns<Fr> {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "verify: sum remainders";

  uint32_t size() const { return count * width; }

  FK20_HD void operator()(uint32_t i) const {
    const uint32_t addends = Addends(i);
    if (addends == 0) return;
    Fr sum = values[i];
    for (uint32_t n = 1; n < addends; ++n) sum += Addend(i, n);
    Keep(i, sum);
  }
};

struct SumPointRuns : SumRuns<G1> {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "verify: sum points";
  static constexpr Laws kLaws = {.team = true};

  Extent extent() const { return {1, count * width}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    const uint32_t addends = Addends(i);
    if (addends == 0) return;
    auto sum = Law::From(values[i]);
    FK20_NO_UNROLL
    for (uint32_t n = 1; n < addends; ++n) sum = Law::Add(sum, Law::From(Addend(i, n)));
    Keep(i, Law::ToG1(sum));
  }
};

}  // namespace fk20
