// The signed comb: how stage 3 reads its scalars, and how its table is laid out.
//
// A scalar is a + bλ, where a and b have 128 digits that are all -1 or +1. Each half is cut into
// `teeth` pieces of `steps` digits, and tooth i of a term has that term's base times 2^(i steps).
// So an MSM has l * teeth bases, and at each step it adds or subtracts every one of them, once for
// each half. The bases are put in groups, and the table holds every signed sum of each group.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/base/spec.h"
#include "kernels/curve/scalar.h"
#include "kernels/field/field.h"

namespace fk20 {

// A constant by which scalars are multiplied as they are recoded. It is kept over 2R, so that the
// one product also halves a scalar and takes it out of Montgomery's form.
struct CombFactor {
  Fr over_2r;

  static CombFactor Of(const Fr& factor) {
    return {Fr::FromMontgomery(factor.Half().ToCanonical())};
  }
};

// A set bit is the digit +1, and a clear one -1.
struct CombScalar {
  Limbs<4> half[2];

  // Read in that way, a number n stands for 2n - (2^128 - 1). So the halves are the remainder and
  // the quotient by λ of (product + (2^128 - 1)(1 + λ))/2. Where the quotient comes out one too
  // small, the remainder is hardly above λ, and still fits.
  FK20_HD static CombScalar From(const Fr& scalar, const CombFactor& factor) {
    constexpr Fr kOffsetOver2R =
        Fr::FromHex("285b74284feb473b12709115859171c98fd56e53d0883cc25adbaa7db579235c");
    const Limbs<8> k = (scalar * factor.over_2r + kOffsetOver2R).montgomery();
    const Limbs<4> quotient = OverLambda(k).Slice<1, 4>();
    return {{k.Slice<0, 4>() - FullProduct(quotient, LambdaLimbs()).Slice<0, 4>(), quotient}};
  }
};

struct Comb {
  // Some neighbouring bases of an MSM. Tooth i of term j is base i l + j.
  struct Group {
    uint32_t first_base, bases;
    uint32_t first_entry;  // Within the MSM's part of the table.

    // The last base is always added. Bit i of an entry's index is the digit of base i.
    FK20_HD uint32_t entries() const { return 1U << (bases - 1); }
  };

  Comb() = default;
  // `teeth` is a power of two, with which an MSM has at least 32 bases.
  Comb(uint32_t l, uint32_t teeth, uint32_t groups)
      : l(l), teeth(teeth), groups(groups), least(bases() / groups), larger(bases() % groups) {}

  FK20_HD uint32_t msms() const { return 2 * kElementsPerBlob / l; }
  FK20_HD uint32_t steps() const { return kHalfBits / teeth; }
  FK20_HD uint32_t bases() const { return l * teeth; }
  // The entries that one step adds up.
  FK20_HD uint32_t picks() const { return 2 * groups; }

  FK20_HD Group group(uint32_t i) const {
    const uint32_t extra = i < larger ? i : larger;
    return {i * least + extra, least + (i < larger), (i + extra) << (least - 1)};
  }
  FK20_HD size_t entries_per_msm() const { return size_t{groups + larger} << (least - 1); }
  size_t table_bytes() const { return msms() * entries_per_msm() * sizeof(Affine); }

  uint32_t l = 0, teeth = 0, groups = 0;
  uint32_t least = 0, larger = 0;  // A group has `least` bases, and the first `larger` one more.
};

}  // namespace fk20
