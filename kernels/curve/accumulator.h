#pragma once

#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/host_device.h"

namespace fk20 {

// A running sum of affine points, held as (x/zz, y/zzz) with zz^3 = zzz^2. Infinity has zz = 0.
// The formulas are madd-2008-s and mdbl-2008-s of the Explicit-Formulas Database.
class Accumulator {
 public:
  // 7.5 multiplications and two squarings. Any point may be added to any sum.
  FK20_HD void Add(const Affine& p) {
    if (p.IsInfinity()) return;
    if (zz_.IsZero()) return Reset(p);
    // The slope is rise/run. Opposite points have no run, which makes zz zero, as it should be.
    Fp run = p.x * zz_ - x_, rise = p.y * zzz_ - y_;
    const bool tangent = run.IsZero() && rise.IsZero();
    if (tangent) {
      Reset(p);
      run = y_ + y_;
      rise = x_.Square().Times<3>();
    }
    const Fp run2 = run.Square(), run3 = run * run2;
    zz_ *= run2;
    zzz_ *= run3;
    const Fp scaled_x = x_ * run2;
    x_ = rise.Square() - scaled_x - scaled_x;
    if (!tangent) x_ -= run3;
    y_ = Fp::SumOfProducts(rise, scaled_x - x_, -y_, run3);
  }

  FK20_HD void MultiplyByLambda() { x_ *= Beta(); }

  FK20_HD G1 Sum() const {
    return zz_.IsZero() ? G1::Infinity() : G1{x_ * zzz_, y_ * zz_, zz_ * zzz_};
  }

 private:
  FK20_HD void Reset(const Affine& p) {
    x_ = p.x;
    y_ = p.y;
    zz_ = zzz_ = Fp::One();
  }

  Fp x_ = Fp::Zero(), y_ = Fp::Zero(), zz_ = Fp::Zero(), zzz_ = Fp::Zero();
};

}  // namespace fk20
