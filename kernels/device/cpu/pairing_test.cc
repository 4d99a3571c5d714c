// The pairing in lanes, against blst's.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <vector>

#include "kernels/curve/blst_interop.h"
#include "kernels/curve/group_law.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/cpu/packed_pairing.h"
#include "kernels/testing/random.h"
#include "kernels/testing/reference.h"

namespace fk20::testing {
namespace {

using Parts = std::array<Fp, 12>;
using Bits = std::array<uint64_t, 72>;

// Exact, so that an element that is not fully reduced differs.
Bits BitsOf(const blst_fp12& f) { return std::bit_cast<Bits>(f); }

blst_fp12 Apply(auto function, const blst_fp12& f, const auto&... more) {
  blst_fp12 result;
  function(&result, &f, more...);
  return result;
}

blst_fp12 Conjugate(blst_fp12 f) {
  blst_fp12_conjugate(&f);
  return f;
}

// Zero, each element with one part, the extremes in every part, and random mixtures.
std::vector<blst_fp12> Samples() {
  Random random(1);
  const Fp least = Fp::FromMontgomery({1});
  const std::array edges = {Fp::Zero(), Fp::One(), -Fp::One(), least, -least};
  std::vector<blst_fp12> samples;
  const auto add = [&](auto part) {
    Parts parts;
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = part(i);
    samples.push_back(std::bit_cast<blst_fp12>(parts));
  };
  for (const Fp& edge : edges) {
    add([&](size_t /*i*/) { return edge; });
    add([&](size_t i) { return i % 2 == 0 ? edge : Fp::Zero(); });
  }
  for (size_t only = 0; only < 12; ++only) add([&](size_t i) { return edges[i == only ? 1 : 0]; });
  for (int n = 0; n < 10; ++n) {
    add([&](size_t /*i*/) { return edges[random.Below(edges.size())]; });
    add([&](size_t /*i*/) { return Fp::Reduce(random.Number<Fp>()); });
  }
  return samples;
}

blst_p2_affine LiftToG2(const Fr& scalar) {
  blst_p2 point;
  blst_p2_mult(&point, blst_p2_generator(), ToBlst(scalar).b, kScalarBits);
  blst_p2_affine affine;
  blst_p2_to_affine(&affine, &point);
  return affine;
}

template <typename Isa>
class Fp12Test : public ::testing::Test {
 protected:
  using F12 = PackedFp12<Isa>;

  void SetUp() override {
    if constexpr (requires { Isa::IsSupported(); }) {
      if (!Isa::IsSupported()) GTEST_SKIP() << "this CPU lacks IFMA";
    }
  }
};
using Isas = ::testing::Types<Ifma, PortableIfma>;
TYPED_TEST_SUITE(Fp12Test, Isas);

TYPED_TEST(Fp12Test, ProductsSquaresAndConjugates) {
  using F12 = TestFixture::F12;
  const std::vector<blst_fp12> samples = Samples();
  for (const blst_fp12& a : samples) {
    const F12 f = F12::FromBlst(a);
    ASSERT_EQ(BitsOf(f.ToBlst()), BitsOf(a));
    ASSERT_EQ(BitsOf(f.Conjugate().ToBlst()), BitsOf(Conjugate(a)));
    ASSERT_EQ(BitsOf(f.Square().ToBlst()), BitsOf(Apply(blst_fp12_sqr, a)));
    for (const blst_fp12& b : samples) {
      ASSERT_EQ(BitsOf((f * F12::FromBlst(b)).ToBlst()), BitsOf(Apply(blst_fp12_mul, a, &b)));
    }
  }
}

TYPED_TEST(Fp12Test, CyclotomicSquaresAndTheFinalPower) {
  using F12 = TestFixture::F12;
  for (const blst_fp12& a : Samples()) {
    if (BitsOf(a) == Bits{}) continue;
    blst_fp12 expected = Apply(blst_final_exp, a);
    F12 f = FinalPower(F12::FromBlst(a));
    for (int i = 0; i < 70; ++i, f = f.CyclotomicSquare()) {
      ASSERT_EQ(BitsOf(f.ToBlst()), BitsOf(expected)) << i;
      expected = Apply(blst_fp12_sqr, expected);
    }
  }
}

// These are no curve's lines, and so reach values that a curve's would not.
TYPED_TEST(Fp12Test, ALoopOverAnyLines) {
  const std::vector<blst_fp12> samples = Samples();
  for (size_t i = 0; i < samples.size(); ++i) {
    Lines lines;
    for (size_t n = 0; n < lines.size(); ++n) {
      lines[n] = std::bit_cast<std::array<Line, 3>>(samples[i])[n % 3];
    }
    const Pairing first({Fp::One(), Fp::One(), Fp::One()}, lines);
    const Pairing second(std::bit_cast<std::array<G1, 4>>(samples[samples.size() - 1 - i])[0],
                         lines);
    ASSERT_EQ(BitsOf(MillerLoopInLanes<TypeParam>(first, second).ToBlst()),
              BitsOf(JointMillerLoop(first, second)));
  }
}

// Each --gtest_repeat goes on with a hundred more, and --gtest_random_seed picks others.
TYPED_TEST(Fp12Test, RandomPairsOfPairings) {
  static Random random(2 + GTEST_FLAG_GET(random_seed));
  const std::array q = {LiftToG2(random.Scalar()), LiftToG2(random.Scalar())};
  const std::array lines = {LinesOf(q[0]), LinesOf(q[1])};
  std::array p = {G1::FromAffine(Lift(random.Scalar())), G1::FromAffine(Lift(random.Scalar()))};
  for (int n = 0; n < 100; ++n, p = {p[1], p[0] + p[1]}) {
    const std::array affine = {ToBlst(p[0].ToAffine()), ToBlst(p[1].ToAffine())};
    const blst_p1_affine* const all_p[] = {affine.data(), nullptr};
    const blst_p2_affine* const all_q[] = {q.data(), nullptr};
    blst_fp12 loop;
    blst_miller_loop_n(&loop, all_q, all_p, 2);
    // Ours leaves out the parameter's sign, which inverts the result.
    const auto ours = FinalPower(MillerLoopInLanes<TypeParam>({p[0], lines[0]}, {p[1], lines[1]}));
    ASSERT_EQ(BitsOf(ours.Conjugate().ToBlst()), BitsOf(Apply(blst_final_exp, loop))) << n;
  }
}

TEST(CancelTest, TwoPairingsCancelJustWhenTheirLogarithmsDo) {
  Random random(3);
  const Fr x = random.Scalar();
  const std::vector<Fr> logarithms = {Fr::Zero(), Fr::One(), -Fr::One(), x, -x};
  const Lines of_one = LinesOf(LiftToG2(Fr::One()));
  for (const Fr& b : {Fr::Zero(), Fr::One(), x}) {
    const Lines of_b = LinesOf(LiftToG2(b));
    for (const Fr& a : logarithms) {
      for (const Fr& c : logarithms) {
        const Pairing first(G1::FromAffine(Lift(a)), of_b), second(G1::FromAffine(Lift(c)), of_one);
        for (const CpuCode* code : {&QuickestCode(), &ScalarCode(), &PortableCode()}) {
          EXPECT_EQ(code->Cancel(first, second), (a * b + c).IsZero()) << code->name();
        }
      }
    }
  }
}

}  // namespace
}  // namespace fk20::testing
