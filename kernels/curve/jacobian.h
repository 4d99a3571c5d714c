#pragma once

#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/host_device.h"

namespace fk20 {

// The point (x/z^2, y/z^3), or infinity if z = 0: the cheapest coordinates to double in. Neither
// formula mentions the curve's constant.
struct Jacobian {
  Fp x, y, z;

  FK20_HD static Jacobian From(const G1& p) { return {p.x * p.z, p.y * p.z.Square(), p.z}; }
  FK20_HD G1 ToG1() const { return {x * z, Select(z.IsZero(), Fp::One(), y), z.Square() * z}; }

  // 3.5 multiplications and three squarings. The usual result is scaled by 1/2, which removes its
  // small factors.
  FK20_HD void Double() {
    z *= y;
    const Fp xx = x.Square(), rise = xx + xx.Half();
    const Fp yy = y.Square(), scaled_x = x * yy;
    x = rise.Square() - scaled_x - scaled_x;
    y = Fp::SumOfProducts(rise, scaled_x - x, -yy, yy);
  }

  // 7.5 multiplications and three squarings. The points must be finite, and neither equal nor
  // opposite. Returns the factor by which z grew.
  FK20_HD Fp AddOther(const Affine& p) {
    const Fp zz = z.Square();
    const Fp run = p.x * zz - x, rise = p.y * (zz * z) - y;
    z *= run;
    const Fp run2 = run.Square(), run3 = run * run2, scaled_x = x * run2;
    x = rise.Square() - scaled_x - scaled_x - run3;
    y = Fp::SumOfProducts(rise, scaled_x - x, -y, run3);
    return run;
  }
};

}  // namespace fk20
