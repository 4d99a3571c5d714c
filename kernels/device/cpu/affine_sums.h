// Many running sums of affine points, whose additions share one inversion (Montgomery's trick): six
// products each, in place of ten.
//
// That takes one sweep over the sums to multiply the denominators, and one back to finish. Here the
// way back also begins the next additions, so a sum is read from the second cache once for each.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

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
  static constexpr uint32_t kMost = 1024;

  // Sum i < count starts as term(i), a SignedPoint. Here and below, term(i) is called a while
  // before its point is read, and so may prefetch it.
  template <typename Term>
  void Start(uint32_t count, Term term) {
    count_ = count;
    lost_ = false;
    SweepWith(term, [&](uint32_t pack) { sums_[pack] = Load(pack); });
  }

  // Sum i gains term(i).
  template <typename Term>
  void Add(Term term) {
    F product = F::One();
    SweepWith(term, [&](uint32_t pack) { Begin(pack, Load(pack), product); });
    Invert(product);
  }

  // Sum i is doubled and gains term(i), as P + (P + Q).
  template <typename Term>
  void DoubleAndAdd(Term term) {
    Add(term);
    F product = F::One();
    for (uint32_t turn = 0; turn < packs(); ++turn) {
      const uint32_t pack = PackAt(turn);
      Pack once;
      Finish(pack, once, [](int /*pause*/) {});
      Begin(pack, once, product);
    }
    backward_ = !backward_;
    Invert(product);
  }

  // At most once between two additions.
  void MultiplyByLambda() { owes_lambda_ = true; }

  // One of the sums has met infinity, its equal or its opposite, which spoils them all.
  bool lost() const { return lost_; }

  // Sum i goes to the x and the y of target(i).
  template <typename Target>
  void Store(Target target) {
    Sweep([&](uint32_t pack) {
      std::array<decltype(&target(0)), F::kWidth> points;
      for (int lane = 0; lane < F::kWidth; ++lane) points[lane] = &target(Index(pack, lane));
      sums_[pack].x.Store([&](int lane) -> Fp& { return points[lane]->x; });
      sums_[pack].y.Store([&](int lane) -> Fp& { return points[lane]->y; });
    });
  }

 private:
  struct Pack {
    F x, y;
  };
  // An addition that awaits the inversion. Its rise is times the runs of those that began earlier.
  struct Addition {
    F run, both_x, rise;
  };
  template <typename T>
  using ForEachPack = std::array<T, kMost / F::kWidth>;

  // About a microsecond, which is time enough for a read of the table.
  static constexpr uint32_t kTurnsAhead = F::kWidth > 1 ? 2 : 4;
  // A core has only so many reads under way, so they are spread over a turn's products.
  static constexpr int kPauses = 4;

  uint32_t packs() const { return (count_ + F::kWidth - 1) / F::kWidth; }
  uint32_t PackAt(uint32_t turn) const { return backward_ ? packs() - 1 - turn : turn; }
  // Spare lanes repeat the last sum.
  uint32_t Index(uint32_t pack, int lane) const {
    return std::min(pack * F::kWidth + lane, count_ - 1);
  }

  // Brings each pack up to date, and visits it. In each pause it calls meanwhile(turn, pause).
  template <typename Visit, typename Meanwhile>
  void Sweep(Visit visit, Meanwhile meanwhile) {
    for (uint32_t turn = 0; turn < packs(); ++turn) {
      const uint32_t pack = PackAt(turn);
      if (unfinished_) {
        Finish(pack, sums_[pack], [&](int pause) { meanwhile(turn, pause); });
      } else {
        for (int pause = 0; pause < kPauses; ++pause) meanwhile(turn, pause);
      }
      if (owes_lambda_) sums_[pack].x *= beta_;
      visit(pack);
    }
    unfinished_ = false;
    owes_lambda_ = false;
    backward_ = !backward_;
  }

  template <typename Visit>
  void Sweep(Visit visit) {
    Sweep(visit, [](uint32_t /*turn*/, int /*pause*/) {});
  }

  // A sweep in which each pack's terms are known by the time of its visit.
  template <typename Term, typename Visit>
  void SweepWith(Term term, Visit visit) {
    const auto ask = [&](uint32_t turn, int pause) {
      for (int lane = pause; lane < F::kWidth && turn < packs(); lane += kPauses) {
        asked_[PackAt(turn)][lane] = term(Index(PackAt(turn), lane));
      }
    };
    for (uint32_t i = 0; i < kTurnsAhead * kPauses; ++i) ask(i / kPauses, i % kPauses);
    Sweep(visit, [&](uint32_t turn, int pause) { ask(turn + kTurnsAhead, pause); });
  }

  Pack Load(uint32_t pack) {
    const std::array<SignedPoint, F::kWidth>& terms = asked_[pack];
    for (const SignedPoint& term : terms) lost_ |= term.point->IsInfinity();
    const F y = F::Load([&](int lane) -> const Fp& { return terms[lane].point->y; });
    return {F::Load([&](int lane) -> const Fp& { return terms[lane].point->x; }),
            y.NegatedWhere([&](int lane) { return terms[lane].negated; })};
  }

  void Begin(uint32_t pack, const Pack& added, F& product) {
    const Pack& sum = sums_[pack];
    // An assignment would copy each result.
    const auto* begun = new (&additions_[pack])
        Addition{sum.x - added.x, sum.x + added.x, product * (sum.y - added.y)};
    product *= begun->run;
  }

  template <typename Pause>
  void Finish(uint32_t pack, Pack& result, Pause pause) {
    const Pack& sum = sums_[pack];
    const Addition& begun = additions_[pack];
    pause(0);
    const F slope = inverse_ * begun.rise;
    pause(1);
    inverse_ *= begun.run;
    pause(2);
    const F x = (slope.Square() - begun.both_x).Carried();
    pause(3);
    result.y = (slope * (sum.x - x) - sum.y).Carried();
    result.x = x;
  }

  // The same trick, across the lanes. The next sweep finishes the additions.
  void Invert(const F& x) {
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
    inverse_ = F::Load([&](int lane) -> const Fp& { return inverses[lane]; });
    unfinished_ = true;
  }

  const F beta_ = F(Beta());
  F inverse_;  // Of the product of the unfinished additions' runs.
  ForEachPack<Pack> sums_;
  ForEachPack<Addition> additions_;
  ForEachPack<std::array<SignedPoint, F::kWidth>> asked_;
  uint32_t count_ = 0;
  bool lost_ = false, backward_ = false, unfinished_ = false, owes_lambda_ = false;
};

}  // namespace fk20
FK20_END_FLAT
