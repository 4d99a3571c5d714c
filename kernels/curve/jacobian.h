#pragma once

#include "kernels/base/host_device.h"
#include "kernels/curve/g1.h"
#include "kernels/field/field.h"

namespace fk20 {

// The point (x/z^2, y/z^3), or infinity if z = 0: the cheapest coordinates to double in. No
// formula mentions the curve's constant.
template <typename F>
struct Jacobian {
  F x, y, z;

  FK20_HD static Jacobian From(const Projective<F>& p) {
    return {p.x * p.z, p.y * p.z.Square(), p.z};
  }
  FK20_HD Projective<F> ToProjective() const {
    return {x * z, Select(z.IsZero(), F::One(), y), z.Square() * z};
  }

  // 3.5 multiplications and three squarings. The usual result is scaled by 1/2, which removes its
  // small factors.
  FK20_HD void Double() {
    z *= y;
    const F xx = x.Square(), rise = xx + xx.Half();
    const F yy = y.Square(), scaled_x = x * yy;
    x = rise.Square() - scaled_x - scaled_x;
    y = F::SumOfProducts(rise, scaled_x - x, -yy, yy);
  }

  // Multiplies so many times by θ, each for three multiplications and two squarings. That is Vélu's
  // isogeny of degree 3, onto a curve that is this one if z is multiplied by the root of -3.
  FK20_HD void TimesTheta(uint32_t times) {
    FK20_NO_UNROLL
    for (uint32_t i = 0; i < times; ++i) {
      z *= x;
      const F cube = x.Square() * x, gap = (y.Square() - cube).template Times<4>();
      x = cube + gap;
      y *= cube - gap - gap;
      if (i % 2 == 1) z -= z.template Times<4>();
    }
    if (times % 2 == 1) z *= F(RootOfMinus3<typename F::Constant>());
  }

  // 7.5 multiplications and three squarings. The points must be finite, and neither equal nor
  // opposite. Returns the factor by which z grew.
  FK20_HD F AddOther(const F& other_x, const F& other_y) {
    const F zz = z.Square();
    const F run = other_x * zz - x, rise = other_y * (zz * z) - y;
    z *= run;
    const F run2 = run.Square(), run3 = run * run2, scaled_x = x * run2;
    x = rise.Square() - scaled_x - scaled_x - run3;
    y = F::SumOfProducts(rise, scaled_x - x, -y, run3);
    return run;
  }
};

}  // namespace fk20
