#include "kernels/field/packed.h"

#include <gtest/gtest.h>

#include <vector>

#include "kernels/testing/random.h"

namespace fk20::testing {
namespace {

// Random elements, and those whose form in memory is at an edge of a limb or of the field.
std::vector<Fp> Samples() {
  Random random(1);
  std::vector<Fp> samples = {Fp::Zero(), Fp::One(), -Fp::One()};
  for (int bit = 0; bit < 381; bit += 4) {
    Fp::Number power = {};
    power[bit / 32] = 1U << bit % 32;
    const Fp edge = Fp::FromMontgomery(power);
    samples.insert(samples.end(), {edge, -edge, Fp::FromMontgomery(power - Fp::Number{1}),
                                   Fp::Reduce(random.Number<Fp>())});
  }
  return samples;
}

// Applies `formula` to packs and to their lanes, with every sample in every lane.
template <typename F>
void ExpectSameInEachLane(const auto& formula) {
  const std::vector<Fp> samples = Samples();
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto a = [&](int lane) -> const Fp& { return samples[(i + lane) % samples.size()]; };
    const auto b = [&](int lane) -> const Fp& { return samples[i * (lane + 1) % samples.size()]; };
    Fp results[kLanes];
    F::Run(
        [&] { formula(F::Load(a), F::Load(b)).Store([&](int n) -> Fp& { return results[n]; }); });
    for (int lane = 0; lane < kLanes; ++lane) {
      ASSERT_EQ(results[lane].montgomery(), formula(a(lane), b(lane)).montgomery()) << i;
    }
  }
}

void ExpectSame(const auto& formula) {
  ExpectSameInEachLane<PackedFp<PortableIfma>>(formula);
  if (Ifma::IsSupported()) ExpectSameInEachLane<PackedFp<Ifma>>(formula);
}

TEST(PackedTest, EachOperationAgreesWithBlst) {
  ExpectSame([](const auto& a, const auto& /*b*/) { return a; });
  ExpectSame([](const auto& a, const auto& b) { return (a - b).Half(); });
  ExpectSame([](const auto& a, const auto& b) { return (a + b) * -b; });
  ExpectSame([](const auto& a, const auto& b) { return (a - b).Square().Half(); });
}

TEST(PackedTest, SumsOfFortyProductsFit) {
  ExpectSame([]<typename F>(const F& a, const F& b) {
    const F most = F::SumOfProducts(a, b, b, -a - a).template Times<40>();
    return F::SumOfProducts(most, -most, most, most.Square());
  });
}

TEST(PackedTest, CarriedSumsOfThreeHundredFit) {
  ExpectSame([]<typename F>(const F& a, const F& b) {
    F sum = F::Zero();
    for (int i = 0; i < 300; ++i) {
      sum = sum - (i == 0 ? a * b : a);
      if constexpr (requires { sum.Carried(); }) sum = sum.Carried();
    }
    return sum.Square();
  });
}

TEST(PackedTest, TheLargestSumsCanBeStoredAsTheyAre) {
  ExpectSame([](const auto& a, const auto& b) { return (a * b).template Times<40>(); });
  ExpectSame([](const auto& a, const auto& b) { return -(a * b).template Times<40>(); });
}

}  // namespace
}  // namespace fk20::testing
