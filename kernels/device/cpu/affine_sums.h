// Many running sums of affine points, whose additions share one inversion (Montgomery's trick): six
// products each, in place of ten.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/curve/g1.h"
#include "kernels/field/field.h"
#include "kernels/field/words.h"

FK20_BEGIN_FLAT
namespace fk20 {

struct SignedPoint {
  const Affine* point;
  bool negated = false;
};

// F is a PackedFp, or anything else with its members. This is too large for a stack.
template <typename F>
class AffineSums {
 public:
  // The inversion then costs a few percent of the additions, and they fit a core's second cache.
  static constexpr uint32_t kMost = F::kWidth > 1 ? 1024 : 512;

  // Sum i < count starts as term(i), a SignedPoint.
  template <typename Term>
  void Start(uint32_t count, Term term) {
    count_ = count;
    lost_ = false;
    for (uint32_t pack = 0; pack < packs(); ++pack) sums_[pack] = Load(pack, term);
  }

  // Sum i gains term(i). Later, while the multiplier is busy and memory is not, it calls ahead(i).
  template <typename Term, typename Ahead>
  void Add(Term term, Ahead ahead) {
    AddInto(sums_, [&](uint32_t pack) { terms_[pack] = Load(pack, term); }, ahead);
  }

  template <typename Term>
  void Add(Term term) {
    Add(term, [](uint32_t) {});
  }

  // Sum i is doubled and gains term(i), as P + (P + Q).
  template <typename Term>
  void DoubleAndAdd(Term term) {
    const auto nothing = [](uint32_t) {};
    AddInto(terms_, [&](uint32_t pack) { terms_[pack] = Load(pack, term); }, nothing);
    AddInto(sums_, nothing, nothing);
  }

  void MultiplyByLambda() {
    const F beta(Beta());
    for (uint32_t pack = 0; pack < packs(); ++pack) sums_[pack].x *= beta;
  }

  // One of the sums has met infinity, its equal or its opposite, which spoils them all.
  bool lost() const { return lost_; }

  // Sum i goes to the x and the y of target(i).
  template <typename Target>
  void Store(Target target) const {
    for (uint32_t pack = 0; pack < packs(); ++pack) {
      std::array<decltype(&target(0)), F::kWidth> points;
      for (int lane = 0; lane < F::kWidth; ++lane) points[lane] = &target(Index(pack, lane));
      sums_[pack].x.Store([&](int lane) -> Fp& { return points[lane]->x; });
      sums_[pack].y.Store([&](int lane) -> Fp& { return points[lane]->y; });
    }
  }

 private:
  struct Pack {
    F x, y;
  };
  using Packs = std::array<Pack, kMost / F::kWidth>;

  uint32_t packs() const { return (count_ + F::kWidth - 1) / F::kWidth; }
  // Spare lanes repeat the last sum.
  uint32_t Index(uint32_t pack, int lane) const {
    return std::min(pack * F::kWidth + lane, count_ - 1);
  }

  template <typename Term>
  Pack Load(uint32_t pack, Term term) {
    if constexpr (F::kWidth == 1) {  // Lanes wait for the second cache together.
      const Affine* const soon = term(Index(pack + 2, 0)).point;
      __builtin_prefetch(&soon->x);
      __builtin_prefetch(&soon->y.montgomery().limb[4]);
    }
    std::array<SignedPoint, F::kWidth> terms;
    for (int lane = 0; lane < F::kWidth; ++lane) {
      terms[lane] = term(Index(pack, lane));
      lost_ |= terms[lane].point->IsInfinity();
    }
    const F y = F::Load([&](int lane) -> const Fp& { return terms[lane].point->y; });
    return {F::Load([&](int lane) -> const Fp& { return terms[lane].point->x; }),
            y.NegatedWhere([&](int lane) { return terms[lane].negated; })};
  }

  // Adds the sums and the terms, in the place of either. fetch(pack) comes before a term is read.
  template <typename Fetch, typename Ahead>
  void AddInto(Packs& results, Fetch fetch, Ahead ahead) {
    F product = F::One();
    for (uint32_t pack = 0; pack < packs(); ++pack) {
      fetch(pack);
      products_[pack] = product;
      product *= sums_[pack].x - terms_[pack].x;
    }
    F inverse = Invert(product);
    for (uint32_t pack = packs(); pack-- > 0;) {
      // A core has only so many reads under way, so they are spread among the products.
      const auto look_ahead = [&](int quarter) {
        for (int lane = quarter; lane < F::kWidth; lane += 4) ahead(Index(pack, lane));
      };
      const Pack &sum = sums_[pack], &added = terms_[pack];
      look_ahead(0);
      const F own_inverse = inverse * products_[pack];
      look_ahead(1);
      inverse *= sum.x - added.x;
      look_ahead(2);
      const F slope = (sum.y - added.y) * own_inverse;
      look_ahead(3);
      const F x = F(slope.Square() - sum.x - added.x).Carried();
      results[pack].y = slope * (added.x - x) - added.y;
      results[pack].x = x;
    }
  }

  // The same trick, across the lanes.
  F Invert(const F& x) {
    std::array<Fp, F::kWidth> lanes, inverses;
    x.Store([&](int lane) -> Fp& { return lanes[lane]; });
    Fp product = Fp::One();
    for (int lane = 0; lane < F::kWidth; ++lane) {
      inverses[lane] = product;
      product *= lanes[lane];
    }
    lost_ |= product.IsZero();
    Fp inverse = product.Inverse();
    for (int lane = F::kWidth; lane-- > 0; inverse *= lanes[lane]) inverses[lane] *= inverse;
    return F::Load([&](int lane) -> const Fp& { return inverses[lane]; });
  }

  uint32_t count_ = 0;
  bool lost_ = false;
  Packs sums_, terms_;
  std::array<F, kMost / F::kWidth> products_;
};

}  // namespace fk20
FK20_END_FLAT
