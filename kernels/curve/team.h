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

  // With e = 12 z^2, twice the point is (2xy(y^2 - 3e), (y^2 + 3e)^2 - 12 e^2, 8 y^3 z).
  FK20_HD static Point Double(Point p, uint32_t times) {
    FK20_NO_UNROLL
    for (; times > 0; --times) {
      const F y2 = p.y + p.y;
      F a[] = {p.x, p.z, p.y, p.z.Times<3>()};
      F::MultiplyEach(a, {y2, y2, p.y, p.z.Times<4>()});
      const F &xy2 = a[0], &yz2 = a[1], &yy = a[2], &e = a[3];
      const F e3 = e.Times<3>(), sum = yy + e3;
      F b[] = {xy2, sum, e3, yy.Times<4>()};
      F::MultiplyEach(b, {yy - e3, sum, e3 + e, yz2});
      p = {b[0], b[1] - b[2], b[3]};
    }
    return p;
  }

  // With the same e and the root s of -3, θ times the point is Isogeny's, with y divided by s.
  FK20_HD static Point TimesTheta(Point p, uint32_t times) {
    if (times % 2 == 1) {
      F a[] = {p.y, p.z.Times<3>(), -p.y, F::Zero()};
      F::MultiplyEach(a, {p.y, p.z.Times<4>(), F(RootOfMinus3<F::Constant>()), F::Zero()});
      p = Isogeny({p.x.Times<3>(), a[2], p.z.Times<3>()}, a[0], a[1]);
    }
    // A pair leaves y undivided at first. Then y^2 is -3 times too large, and so e is made.
    FK20_NO_UNROLL
    for (; times > 1; times -= 2) {
      F a[] = {p.y, p.z.Times<3>()};
      F::MultiplyEach(a, {p.y, p.z.Times<4>()});
      p = Isogeny(p, a[0], a[1]);
      F b[] = {p.y, -p.z.Times<3>().Times<3>()};
      F::MultiplyEach(b, {p.y, p.z.Times<4>()});
      p = Isogeny({p.x.Times<3>(), -p.y, p.z.Times<3>()}, b[0], b[1]);
    }
    return p;
  }

  FK20_HD static Fp Power(const Fp& x, const Fp::Number& exponent) {
    return Fp::Reduce(F(x.ToCanonical()).Power(exponent).ToNumber());
  }

 private:
  FK20_HD static Point Isogeny(const Point& p, const F& yy, const F& e) {
    F a[] = {p.x, p.y, p.z, F::Zero()};
    F::MultiplyEach(a, {yy + e, yy - e.Times<3>(), e - yy.Times<3>(), F::Zero()});
    return {a[0], a[1], a[2]};
  }
};

}  // namespace fk20
