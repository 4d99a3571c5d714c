// The group law for the least time: a whole warp works on one point.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/curve/g1.h"
#include "kernels/curve/group_law.h"
#include "kernels/field/field.h"
#include "kernels/field/striped.h"

namespace fk20 {

// Each formula is two rounds of independent products. In the terms of striped.h, a coordinate has
// at most weight 2 and size 2, or 3 for an x. The largest product is that of two sizes of 13.
struct Team {
  static constexpr uint32_t kThreads = kWarpThreads;
  using F = StripedFp;
  using Point = Projective<F>;

  // Montgomery's factor stays in all three coordinates, where it does not change the point.
  FK20_HD static Point From(const G1& p) {
    return {F(p.x.montgomery()), F(p.y.montgomery()), F(p.z.montgomery())};
  }
  FK20_HD static G1 ToG1(const Point& p) {
    return {Fp::FromMontgomery(p.x.ToNumber()), Fp::FromMontgomery(p.y.ToNumber()),
            Fp::FromMontgomery(p.z.ToNumber())};
  }

  FK20_HD static Point Add(const Point& p, const Point& q) {
    F a[] = {p.x, p.y, p.z, p.x + p.y, p.y + p.z, p.x + p.z};
    F::MultiplyEach(a, {q.x, q.y, q.z, q.x + q.y, q.y + q.z, q.x + q.z});
    const AdditionTerms<F> t(a[0], a[1], a[2], a[3], a[4], a[5]);
    F b[] = {t.xy, t.yz, t.plus, t.xx3, t.yz, t.xx3};
    F::MultiplyEach(b, {t.minus, t.xz12, t.minus, t.xz12, t.plus, t.xy});
    return {b[0] - b[1], b[2] + b[3], b[4] + b[5]};
  }

  FK20_HD static Point Double(const Point& p, uint32_t times) { return TimesPowers(p, times, 0); }

  // Multiplies so many times by 2, and then by θ. With e = 12 z^2, and s the root of -3,
  //
  //   2p = (2xy(y^2 - 3e), (y^2 + 3e)^2 - 12 e^2, 8 y^3 z), and
  //   θp = (3x(y^2 + e), -sy(y^2 - 3e), 3z(e - 3y^2)).
  //
  // The two share their products' code, since a lone warp waits for what its cache cannot hold.
  FK20_HD static Point TimesPowers(Point p, uint32_t doublings, uint32_t thetas) {
    const F minus_s = -F(RootOfMinus3<F::Constant>());
    FK20_NO_UNROLL
    for (uint32_t i = 0; i < doublings + thetas; ++i) {
      const bool two = thetas == 0 || i < doublings;
      const F z3 = p.z.Times<3>();
      F a[] = {Select(two, p.x + p.x, minus_s), p.z + p.z, p.y, z3};
      F::MultiplyEach(a, {p.y, p.y, p.y, p.z.Times<4>()});
      const F &yz2 = a[1], &yy = a[2], &e = a[3];
      const F e3 = e.Times<3>(), sum = yy + Select(two, e3, e);
      F b[] = {a[0], Select(two, sum, p.x.Times<3>()), e3, Select(two, yz2, z3)};
      F::MultiplyEach(b, {yy - e3, sum, e3 + e, Select(two, yy.Times<4>(), e - yy.Times<3>())});
      p = {Select(two, b[0], b[1]), Select(two, b[1] - b[2], b[0]), b[3]};
    }
    return p;
  }

  FK20_HD static Fp Power(const Fp& x, const Fp::Number& exponent) {
    return Fp::Reduce(F(x.ToCanonical()).Power(exponent).ToNumber());
  }
};

}  // namespace fk20
