#include "kernels/field/field.h"

#include <gtest/gtest.h>

#include <array>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "kernels/testing/places.h"
#include "kernels/testing/random.h"

namespace fk20::testing {
namespace {

// Edge values, single limbs of all ones, and random numbers, of any size.
template <typename F>
std::vector<typename F::Number> Samples() {
  using Number = typename F::Number;
  const Number m = F::Modulus(), one = {1};
  std::vector<Number> samples = {{}, one, {2}, m - one, m - one - one, m, m + one, Number{} - one};
  // Those whose Montgomery forms are edge values, or have such halves for Karatsuba's method.
  samples.push_back(F::FromMontgomery(m - one).ToCanonical());
  constexpr int kHalf = sizeof(Number) / 8;
  const Limbs<kHalf> none = {}, unit = {1};
  for (const auto& upper : {none, unit, m.template Slice<kHalf, kHalf>() - unit}) {
    for (const auto& lower : {none, none - unit, upper - unit, upper, upper + unit}) {
      Number form;
      for (int i = 0; i < 2 * kHalf; ++i) form[i] = i < kHalf ? lower[i] : upper[i - kHalf];
      samples.push_back(F::FromMontgomery(form).ToCanonical());
    }
  }
  Random random(1);
  for (size_t i = 0; i < std::size(m.limb); ++i) {
    samples.emplace_back()[i] = ~0U;
    for (int j = 0; j < 4; ++j) samples.push_back(random.Number<F>());
  }
  return samples;
}

// The device's algorithms, run by the host, against blst's.
template <typename Prime, typename M = Montgomery<Prime>>
void ExpectPortableTwinMatches() {
  using F = Field<Prime>;
  using Number = typename F::Number;
  const auto forms = [](const F& x) {
    const Number loose = x.montgomery() + F::Modulus();
    return std::array{x.montgomery(), std::is_same_v<F, Fp> ? loose : x.montgomery()};
  };
  const auto stands_for = [&](const Number& form, const F& x) {
    return form == forms(x)[0] || form == forms(x)[1];
  };
  for (const auto& first : Samples<F>()) {
    const F x = F::Reduce(first);
    for (const auto& a : forms(x)) {
      ASSERT_TRUE(stands_for(M::Square(a), x.Square()));
      ASSERT_TRUE(stands_for(M::Add(M::Halve(a), M::Halve(a)), x));
      ASSERT_EQ(M::IsZero(a), x.ToCanonical() == Number{});
      for (const auto& second : Samples<F>()) {
        const F y = F::Reduce(second);
        for (const auto& b : forms(y)) {
          ASSERT_TRUE(stands_for(M::Add(a, b), x + y));
          ASSERT_TRUE(stands_for(M::Subtract(a, b), x - y));
          ASSERT_TRUE(stands_for(M::Multiply(a, b), x * y));
          ASSERT_TRUE(stands_for(M::SumOfProducts(a, b, b, b), x * y + y * y));
        }
      }
    }
    ASSERT_EQ(DivisionSteps<Prime>::Invert(x.montgomery()), x.Inverse().montgomery());
  }
}

TEST(PortableArithmeticTest, MatchesBlstInFr) { ExpectPortableTwinMatches<ScalarPrime>(); }
TEST(PortableArithmeticTest, MatchesBlstInFp) { ExpectPortableTwinMatches<BasePrime>(); }
TEST(PortableArithmeticTest, MatchesBlstByTheByteMatrix) {
  ExpectPortableTwinMatches<BasePrime, TensorMontgomery>();
}

class FieldTest : public PlaceTest {
 protected:
  template <typename F>
  static auto Results(const FieldProbe<F>& p) {
    return std::map<std::string, typename F::Number>{
        {"reduce", p.reduce},     {"negate", p.negate},
        {"times2", p.times2},     {"times3", p.times3},
        {"square", p.square},     {"invert", p.invert},
        {"add", p.add},           {"subtract", p.subtract},
        {"multiply", p.multiply}, {"sum_of_products", p.sum_of_products},
        {"equal", {p.equal}},     {"canonical", {p.canonical}}};
  }

  // The host's results are blst's, but for the reduction, which is checked by subtraction.
  template <typename F, typename Tested = F>
  void ExpectSamplesMatchBlst() {
    std::vector<FieldProbe<Tested>> probes;
    for (const auto& a : Samples<F>()) {
      for (const auto& b : Samples<F>()) probes.push_back({a, b});
    }
    RunProbes(probes);
    for (const FieldProbe<Tested>& probe : probes) {
      FieldProbe<F> host = {probe.a, probe.b};
      host.Run();
      ASSERT_EQ(Results(probe), Results(host));
      auto reduced = probe.a;
      while (!(reduced < F::Modulus())) reduced = reduced - F::Modulus();
      ASSERT_EQ(probe.reduce, reduced);
      ASSERT_EQ(probe.canonical, reduced == probe.a);
      const F x = F::Reduce(probe.a);
      ASSERT_EQ(F::Reduce(probe.invert) * x, x.IsZero() ? F::Zero() : F::One());
    }
  }
};

TEST_P(FieldTest, FrMatchesBlst) { ExpectSamplesMatchBlst<Fr>(); }
TEST_P(FieldTest, FpMatchesBlst) { ExpectSamplesMatchBlst<Fp>(); }
TEST_P(FieldTest, TensorFpMatchesBlst) { ExpectSamplesMatchBlst<Fp, TensorFp>(); }

TEST_P(FieldTest, StripedFpMatchesBlstUpToTheLimitsOfItsRoom) {
  std::vector<StripedProbe> probes;
  const std::vector<Fp::Number> samples = Samples<Fp>();
  for (size_t i = 0; i < samples.size(); ++i) {
    for (size_t j = 0; j < samples.size(); j += i < 10 && j < 10 ? 1 : 7) {
      probes.push_back({samples[i], samples[j]});
    }
  }
  RunProbes(probes);
  for (const StripedProbe& probe : probes) {
    const Fp a = Fp::Reduce(probe.a), b = Fp::Reduce(probe.b), cd = -(a * b * b * b);
    const std::pair<Fp::Number, Fp> results[] = {{probe.product, a * b},
                                                 {probe.heaviest, cd.Times<121>()},
                                                 {probe.largest, cd.Times<432>()},
                                                 {probe.power, a.Power(probe.b)}};
    for (const auto& [number, expected] : results) {
      ASSERT_TRUE(number < Doubled(Fp::Modulus()));
      ASSERT_EQ(Fp::Reduce(number), expected);
    }
  }
}

TEST_P(FieldTest, GivesTheKnownAnswers) {
  std::vector<FieldProbe<Fr>> probes;
  std::vector<std::pair<std::string, Fr::Number>> answers;
  std::ifstream file("kernels/field/fr_known_answers.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream words(line);
    std::string operation;
    std::vector<Fr::Number> numbers;
    words >> operation;
    for (std::string hex; words >> hex;) numbers.push_back(Fr::Number::FromHex(hex));
    probes.push_back({numbers[0], numbers[1]});
    answers.emplace_back(operation, operation == "equal" ? Fr::Number{1} : numbers.back());
  }
  ASSERT_EQ(probes.size(), 80);
  RunProbes(probes);
  for (size_t i = 0; i < probes.size(); ++i) {
    const auto& [operation, answer] = answers[i];
    EXPECT_EQ(Results(probes[i]).at(operation), Fr::Reduce(answer).ToCanonical()) << "case " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(, FieldTest, ::testing::Values("cpu", "cuda"), PlaceTest::Name);

}  // namespace
}  // namespace fk20::testing
