// Sums of a stranger's points, by the complete formulas. F is a PackedFp.
#pragma once

#include <cstdlib>
#include <span>

#include "kernels/curve/encoding.h"
#include "kernels/curve/group_law.h"
#include "kernels/field/words.h"

FK20_BEGIN_FLAT
namespace fk20 {

// These three are long, so each is compiled once.
template <typename F>
Projective<F> AddInLanes(const Projective<F>& p, const Projective<F>& q) {
  return F::Run([&] { return Alone<F>::Add(p, q); });
}

template <typename F>
Projective<F> AddInLanes(const Projective<F>& p, const F& x, const F& y) {
  return F::Run([&] { return Alone<F>::Add(p, x, y); });
}

template <typename F>
LaneMask AreInSubgroup(const Projective<F>& points) {
  LaneMask inside = false;
  F::Run([&] { inside = SubgroupDefect<Alone<F>>(points).z.IsZero(); });
  return inside;
}

// Each lane has buckets of its own, so no two collide. In each, the point goes to the bucket of the
// size of that lane's digit, with the digit's sign.
template <typename F, typename Digits>
void AddToBuckets(const Affine& point, const Digits& digits, std::span<Projective<F>> buckets) {
  using Point = Projective<F>;
  const auto part = [&](F Point::* which) {
    return [&, which](int lane) -> F& { return buckets[std::abs(digits[lane])].*which; };
  };
  const F y = F(point.y).NegatedWhere([&](int lane) { return digits[lane] < 0; });
  const Point sum = AddInLanes<F>(
      {F::Gather(part(&Point::x)), F::Gather(part(&Point::y)), F::Gather(part(&Point::z))},
      F(point.x), y);
  sum.x.Scatter(part(&Point::x));
  sum.y.Scatter(part(&Point::y));
  sum.z.Scatter(part(&Point::z));
}

}  // namespace fk20
FK20_END_FLAT
