// The device's share of verification.
//
// A claim says that the polynomial with commitment C has the remainder I modulo X^l - s, and gives
// the proof Q. A cell is a claim, and with l = 1 so is an opening. It is true if
//
//   e(Q, [τ^l]) = e(s Q + C - [I(τ)], [1]).
//
// Both sides are linear, so claims are checked together: each gets a random weight, and these
// stages add up the weighted Q, s Q, C and I over each run of claims. The host does the rest.
#pragma once

#include <cstdint>

#include "kernels/curve/encoding.h"
#include "kernels/curve/g1.h"
#include "kernels/curve/group_law.h"
#include "kernels/curve/scalar.h"
#include "kernels/field/field.h"
#include "kernels/fk20/stage.h"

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

struct DecodePoints {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "verify: decode points";

  uint32_t count;
  const CompressedPoint* compressed;
  Affine* points;
  PointFault* faults;

  Extent extent() const { return {1, count}; }

  template <typename Law>
  FK20_HD void Run(uint32_t /*row*/, uint32_t i) const {
    Affine point;
    faults[i] = Decode<Law>(compressed[i], point);
    points[i] = point;
  }
};

struct WeighPoints {
  static constexpr auto kKind = StageKind::kPoint;
  static constexpr auto kName = "verify: weigh points";
  enum Term : uint8_t { kShiftedProof, kProof, kCommitment, kTerms };

  uint32_t count;
  const Claim* claims;
  const Weight* weights;
  const Affine* points;
  G1* terms;  // [claim][kTerms]

  Extent extent() const { return {kTerms, count}; }

  template <typename Law>
  FK20_HD void Run(uint32_t term, uint32_t i) const {
    const G1 point = G1::FromAffine(points[term == kCommitment ? claims[i].commitment : i]);
    SplitScalar scalar = weights[i].Split();
    if (term == kShiftedProof) scalar = SplitScalar::From(weights[i].ToScalar() * claims[i].shift);
    terms[i * kTerms + term] =
        Multiply<Law>(point, scalar, term == kShiftedProof ? kHalfBits : Weight::kSignedBits);
  }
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
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "verify: sum runs";
  static constexpr uint32_t kFanIn = 4;

  uint32_t count, width, stride;
  const Claim* claims;
  T* values;  // [claim][width]
  T* totals;  // [run][width]

  uint32_t size() const { return count * width; }

  FK20_HD void operator()(uint32_t i) const {
    const Claim& claim = claims[i / width];
    if (claim.position % (stride * kFanIn) != 0) return;
    T sum = values[i];
    FK20_NO_UNROLL
    for (uint32_t gap = stride; gap < stride * kFanIn && gap <= claim.after; gap += stride) {
      sum = sum + values[i + gap * width];
    }
    values[i] = sum;
    if (claim.position == 0) totals[claim.run * width + i % width] = sum;
  }
};

}  // namespace fk20
