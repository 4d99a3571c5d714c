// Addition and doubling of any points, infinity and equal and opposite ones included, with no
// branch. The curve has odd order, so the formulas of Renes, Costello and Batina are complete on it
// ("Complete addition formulas for prime order elliptic curves", section 3.2).
//
// Each of them is two rounds of independent products. `Team` gives each product to a thread of its
// own, which is the least time. `Solo` works alone, and does the least work.
#pragma once

#include <cstdint>

#include "kernels/curve/g1.h"
#include "kernels/curve/jacobian.h"
#include "kernels/field/field.h"
#include "kernels/host_device.h"

namespace fk20 {

// What lies between the two rounds of an addition.
struct AdditionTerms {
  Fp xy, yz, xz12;  // x1 y2 + x2 y1, and so on.
  Fp xx3;           // 3 x1 x2
  Fp plus, minus;   // y1 y2 ± 12 z1 z2

  // From x1 x2, ..., and (x1 + y1)(x2 + y2), ...
  FK20_HD AdditionTerms(const Fp& xx, const Fp& yy, const Fp& zz, const Fp& x_and_y,
                        const Fp& y_and_z, const Fp& x_and_z)
      : xy(x_and_y - xx - yy),
        yz(y_and_z - yy - zz),
        xz12((x_and_z - xx - zz).Times<12>()),
        xx3(xx.Times<3>()) {
    const Fp zz12 = zz.Times<12>();
    plus = yy + zz12;
    minus = yy - zz12;
  }
};

struct Solo {
  static constexpr uint32_t kThreads = 1;

  // 10.5 multiplications.
  FK20_HD static G1 Add(const G1& p, const G1& q) {
    const AdditionTerms t(p.x * q.x, p.y * q.y, p.z * q.z, (p.x + p.y) * (q.x + q.y),
                          (p.y + p.z) * (q.y + q.z), (p.x + p.z) * (q.x + q.z));
    return {Fp::SumOfProducts(t.xy, t.minus, -t.yz, t.xz12),
            Fp::SumOfProducts(t.plus, t.minus, t.xx3, t.xz12),
            Fp::SumOfProducts(t.yz, t.plus, t.xx3, t.xy)};
  }

  // A doubling takes 7.1 products here and 5.9 in Jacobian coordinates, which cost 5.6 to visit.
  FK20_HD static G1 Double(const G1& p, uint32_t times) {
    if (times == 1) {
      const Fp yy = p.y.Square(), e = p.z.Square().Times<12>();
      const Fp minus = yy - e.Times<3>(), yy8 = yy.Times<8>();
      return {(p.x * p.y).Times<2>() * minus, Fp::SumOfProducts(minus, yy + e, e, yy8),
              p.y * p.z * yy8};
    }
    Jacobian point = Jacobian::From(p);
    FK20_NO_UNROLL
    for (; times > 0; --times) point.Double();
    return point.ToG1();
  }
};

// Eight neighbouring threads of a warp hold the same points and call together. So must the other
// teams of the warp, unless they have left the kernel. On the host one thread plays the whole team.
struct Team {
  static constexpr uint32_t kThreads = 8;

  FK20_HD static G1 Add(const G1& p, const G1& q) {
    Fp a[] = {p.x, p.y, p.z, p.x + p.y, p.y + p.z, p.x + p.z};
    MultiplyEach(a, {q.x, q.y, q.z, q.x + q.y, q.y + q.z, q.x + q.z});
    const AdditionTerms t(a[0], a[1], a[2], a[3], a[4], a[5]);
    Fp b[] = {t.xy, t.yz, t.plus, t.xx3, t.yz, t.xx3};
    MultiplyEach(b, {t.minus, t.xz12, t.minus, t.xz12, t.plus, t.xy});
    return {b[0] - b[1], b[2] + b[3], b[4] + b[5]};
  }

  // With e = 12 z^2, twice the point is (2xy(y^2 - 3e), (y^2 + 3e)^2 - 12 e^2, 8 y^3 z). Here one
  // more product is cheaper than a sum, so small factors ride on the operands.
  FK20_HD static G1 Double(G1 p, uint32_t times) {
    FK20_NO_UNROLL
    for (; times > 0; --times) {
      const Fp y2 = p.y + p.y;
      Fp a[] = {p.x, p.z, y2, p.y, p.z};
      MultiplyEach(a, {y2, y2, y2, p.y, p.z.Times<12>()});
      const Fp &xy2 = a[0], &yz2 = a[1], &yy4 = a[2], &yy = a[3], &e = a[4];
      const Fp e3 = e.Times<3>(), sum = yy + e3;
      Fp b[] = {xy2, sum, e3, yy4};
      MultiplyEach(b, {yy - e3, sum, e3 + e, yz2});
      p = {b[0], b[1] - b[2], b[3]};
    }
    return p;
  }

 private:
  // a[i] *= b[i], in the time of one product.
  template <int N>
  FK20_HD static void MultiplyEach(Fp (&a)[N], const Fp (&b)[N]) {
    static_assert(N <= kThreads);
#ifdef __CUDA_ARCH__
    const int member = threadIdx.x % kThreads;
    Fp left = a[0], right = b[0];
    FK20_UNROLL
    for (int i = 1; i < N; ++i) {
      left = Select(member == i, a[i], left);
      right = Select(member == i, b[i], right);
    }
    const Fp product = left * right;
    FK20_UNROLL
    for (int i = 0; i < N; ++i) {
      FK20_UNROLL
      for (int limb = 0; limb < BasePrime::kLimbs; ++limb) {
        a[i].montgomery()[limb] = __shfl_sync(~0U, product.montgomery()[limb], i, kThreads);
      }
    }
#else
    for (int i = 0; i < N; ++i) a[i] *= b[i];
#endif
  }
};

FK20_HD G1 operator+(const G1& p, const G1& q) { return Solo::Add(p, q); }

}  // namespace fk20
