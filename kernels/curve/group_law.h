// Addition and doubling of any points, infinity and equal and opposite ones included, with no
// branch. The curve has odd order, so the formulas of Renes, Costello and Batina are complete on it
// ("Complete addition formulas for prime order elliptic curves", section 3.2).
//
// A stage that works on points is given a "law", which has the members of `Alone`. It is one of
// `OneThread` and `TensorThread`, which do the least work, and team.h's `Team`, which takes the
// least time.
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/curve/g1.h"
#include "kernels/curve/jacobian.h"
#include "kernels/field/field.h"
#include "kernels/field/tensor.h"

namespace fk20 {

// What lies between the two rounds of products of an addition.
template <typename F>
struct AdditionTerms {
  F xy, yz, xz12;  // x1 y2 + x2 y1, and so on.
  F xx3;           // 3 x1 x2
  F plus, minus;   // y1 y2 ± 12 z1 z2

  // From x1 x2, ..., and (x1 + y1)(x2 + y2), ...
  FK20_HD AdditionTerms(const F& xx, const F& yy, const F& zz, const F& x_and_y, const F& y_and_z,
                        const F& x_and_z)
      : xy(x_and_y - xx - yy),
        yz(y_and_z - yy - zz),
        xz12((x_and_z - xx - zz).template Times<12>()),
        xx3(xx.template Times<3>()) {
    const F zz12 = zz.template Times<12>();
    plus = yy + zz12;
    minus = yy - zz12;
  }

  FK20_HD Projective<F> Sum() const {
    return {F::SumOfProducts(xy, minus, -yz, xz12), F::SumOfProducts(plus, minus, xx3, xz12),
            F::SumOfProducts(yz, plus, xx3, xy)};
  }
};

// A thread for each point.
template <typename Coordinate>
struct Alone {
  static constexpr uint32_t kThreads = 1;
  using F = Coordinate;
  using Point = Projective<F>;

  FK20_HD static Point From(const G1& p) { return {F(p.x), F(p.y), F(p.z)}; }
  FK20_HD static G1 ToG1(const Point& p) { return {Fp(p.x), Fp(p.y), Fp(p.z)}; }

  // 10.5 multiplications.
  FK20_HD static Point Add(const Point& p, const Point& q) {
    const AdditionTerms<F> t(p.x * q.x, p.y * q.y, p.z * q.z, (p.x + p.y) * (q.x + q.y),
                             (p.y + p.z) * (q.y + q.z), (p.x + p.z) * (q.x + q.z));
    return t.Sum();
  }

  // One fewer, for a second point whose z is 1.
  FK20_HD static Point Add(const Point& p, const F& x, const F& y) {
    const AdditionTerms<F> t(p.x * x, p.y * y, p.z, (p.x + p.y) * (x + y),
                             (p.y + p.z) * (y + F::One()), (p.x + p.z) * (x + F::One()));
    return t.Sum();
  }

  // A doubling takes 7.1 products here and 5.9 in Jacobian coordinates, which cost 5.6 to visit.
  FK20_HD static Point Double(const Point& p, uint32_t times) {
    if (times == 1) {
      const F yy = p.y.Square(), e = p.z.Square().template Times<12>();
      const F minus = yy - e.template Times<3>(), yy8 = yy.template Times<8>();
      return {(p.x * p.y).template Times<2>() * minus, F::SumOfProducts(minus, yy + e, e, yy8),
              p.y * p.z * yy8};
    }
    auto point = Jacobian<F>::From(p);
    FK20_NO_UNROLL
    for (; times > 0; --times) point.Double();
    return point.ToProjective();
  }

  FK20_HD static Fp Power(const Fp& x, const Fp::Number& exponent) { return x.Power(exponent); }
};

using OneThread = Alone<Fp>;
// All the threads of a warp must make the same calls.
using TensorThread = Alone<TensorFp>;

FK20_HD G1 operator+(const G1& p, const G1& q) { return OneThread::Add(p, q); }

}  // namespace fk20
