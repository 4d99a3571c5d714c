#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/curve/g1.h"
#include "kernels/field/field.h"

namespace fk20 {

// A running sum of affine points, held as (x/zz, y/zzz) with zz^3 = zzz^2. The formula is
// madd-2008-s of the Explicit-Formulas Database, with no special cases: a sum that meets
// infinity, its equal or its opposite is lost.
//
// On a GPU the coordinates lie in shared memory, so a thread may have only one sum at a time. A
// loop can then pick its operands, and an addition is short enough for the instruction cache.
template <typename F>
class Accumulator {
 public:
  FK20_HD Accumulator(const Affine& p, bool negated)
      : negated_(negated), met_infinity_(p.IsInfinity()) {
    Put(kX, Inlined(p.x));
    Put(kY, Inlined(p.y));
  }

  // 7.5 multiplications and two squarings; the first time, four multiplications fewer.
  FK20_HD void Add(const Affine& p, bool negated) {
    Inlined coordinate(p.x);
    FK20_NO_UNROLL
    for (int pass = 0; pass < 2; ++pass) {
      // The first pass finds the run, and multiplies zz, x and the run by its square. The second
      // finds the rise and the new x and y, and multiplies zzz by the run's cube.
      const bool first = pass == 0;
      const int scale = first ? kZz : kZzz, last = first ? kRun : kZzz;
      if (scaled_) coordinate *= Get(scale);
      const Inlined difference = coordinate - Get(first ? kX : kY);
      Inlined factor = difference.Square();
      if (first) {
        Put(kRun, difference);
      } else {
        const Inlined scaled_x = Get(kX), x = factor - Get(kRun) - scaled_x - scaled_x;
        Put(kX, x);
        Put(kY, Inlined::SumOfProducts(difference, x - scaled_x, Get(kY), Get(kRun)));
        factor = Get(kRun);
      }
      coordinate = Inlined(p.y);
      if (!scaled_) Put(scale, factor);
      FK20_NO_UNROLL
      for (int slot = scaled_ ? scale : scale + 1; slot <= last; ++slot) {
        Put(slot, Get(slot) * factor);
      }
      if (first) {
        met_infinity_ |= coordinate.IsZero();
        coordinate = Select(negated != negated_, -coordinate, coordinate);
      }
    }
    scaled_ = true;
    negated_ = !negated_;
  }

  FK20_HD void MultiplyByLambda() { Put(kX, Inlined(F(Get(kX)) * F(Beta()))); }

  // A sum that is lost comes out with z = 0. An equal or opposite point has made zz zero for good.
  FK20_HD Projective<F> Sum() const {
    const F y(Get(kY));
    Projective<F> sum = {F(Get(kX)), Select(negated_, -y, y), F::One()};
    if (scaled_) {
      const F zz(Get(kZz)), zzz(Get(kZzz));
      sum = {sum.x * zzz, sum.y * zz, zz * zzz};
    }
    return {sum.x, sum.y, Select(met_infinity_, F::Zero(), sum.z)};
  }

 private:
  using Inlined = typename F::Inlined;
  enum Slot : uint8_t { kY, kZzz, kZz, kX, kRun, kSlots };

#ifdef __CUDA_ARCH__
  FK20_HD static Limbs<4>& Third(int slot, int third) {
    __shared__ Limbs<4> slots[kSlots][3][kBlockThreads];
    return slots[slot][third][threadIdx.x];
  }
  FK20_HD static Inlined Get(int slot) {
    const Limbs<4> thirds[] = {Third(slot, 0), Third(slot, 1), Third(slot, 2)};
    Fp::Number x;
    FK20_UNROLL
    for (int i = 0; i < 12; ++i) x[i] = thirds[i / 4][i % 4];
    return Inlined::FromMontgomery(x);
  }
  FK20_HD static void Put(int slot, const Inlined& x) {
    Third(slot, 0) = x.montgomery().template Slice<0, 4>();
    Third(slot, 1) = x.montgomery().template Slice<4, 4>();
    Third(slot, 2) = x.montgomery().template Slice<8, 4>();
  }
#else
  const Inlined& Get(int slot) const { return slots_[slot]; }
  void Put(int slot, const Inlined& x) { slots_[slot] = x; }

  Inlined slots_[kSlots] = {};
#endif

  bool scaled_ = false;  // Until then zz and zzz are one.
  bool negated_;  // The formula is shortest if it negates its result, so the sign alternates.
  bool met_infinity_;
};

}  // namespace fk20
