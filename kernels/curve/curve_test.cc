#include <gtest/gtest.h>

#include <array>
#include <set>
#include <string>
#include <vector>

#include "kernels/curve/blst_interop.h"
#include "kernels/curve/chain.h"
#include "kernels/testing/places.h"
#include "kernels/testing/random.h"
#include "kernels/testing/reference.h"

namespace fk20::testing {
namespace {

Fr Lambda() { return Unit::Lambda().ToScalar(); }

// Around every boundary of the split, and with every digit at its extremes.
std::vector<Fr> EdgeScalars() {
  const Fr one = Fr::One(), half_lambda = (Lambda() - one) * Fr::FromInteger(2).Inverse();
  std::vector<Fr> halves = {Fr::Zero(), one, half_lambda, half_lambda + one, Lambda()};
  for (const uint32_t limb : {0x80008000U, 0x7fff7fffU, 0x88888888U, 0xffffffffU}) {
    halves.push_back(Fr::Reduce({limb, limb, limb, limb >> 4}));
  }
  std::vector<Fr> scalars;
  for (const Fr& a : halves) {
    for (const Fr& b : halves) {
      for (const Fr& x : {a + b * Lambda(), a - b * Lambda()})
        scalars.insert(scalars.end(), {x, -x});
    }
  }
  return scalars;
}

TEST(ScalarTest, SignedDigitsOfTheHalvesAddUpAtEveryWidth) {
  std::vector<Fr> scalars = EdgeScalars();
  for (const Fr& scalar : Random(1).Scalars(200)) scalars.push_back(scalar);
  for (uint32_t width = 4; width <= 16; ++width) {
    for (const Fr& scalar : scalars) {
      const SplitScalar split = SplitScalar::From(scalar);
      Fr sum = Fr::Zero();
      for (uint32_t window = (kHalfBits + width - 1) / width; window-- > 0;) {
        sum *= Fr::FromInteger(1 << width);
        for (const int half : {0, 1}) {
          const int32_t digit = SignedDigit(split.half[half], window, width);
          ASSERT_LE(std::abs(digit), 1 << (width - 1));
          const Fr term = Fr::FromInteger(std::abs(digit)) * (half == 0 ? Fr::One() : Lambda());
          sum += digit < 0 ? -term : term;
        }
      }
      ASSERT_EQ(sum, scalar) << "width " << width;
    }
  }
}

TEST(ChainTest, MultipliesByEdgeAndRandomConstants) {
  std::vector<Fr> constants = EdgeScalars();
  for (const Fr& scalar : Random(2).Scalars(50)) constants.push_back(scalar);
  for (uint32_t a = 0; a < 8; ++a) {  // The digits, their neighbours, and powers of all those.
    for (uint32_t b = 0; b <= a; ++b) {
      const Fr small = Fr::FromInteger(a) + Fr::FromInteger(b) * Lambda();
      constants.insert(constants.end(), {small, small.Power(Limbs<1>{127})});
    }
  }
  const G1 generator =
      OneThread::Double(G1::FromAffine(Lift(Fr::One().Half())), 1);  // Its z is not one.
  for (const Fr& constant : constants) {
    const std::vector<ChainStep> chain = MakeChain(constant);
    EXPECT_LE(chain.size(), 44);
    const auto apply = [&]<typename Law>(Law /*law*/, const G1& p) {
      return Law::ToG1(ApplyChain<Law>(Law::From(p), chain.data(), chain.size())).ToAffine();
    };
    ASSERT_EQ(apply(OneThread(), generator), Lift(constant));
    ASSERT_EQ(apply(TensorThread(), generator), Lift(constant));
    ASSERT_EQ(apply(Team(), generator), Lift(constant));
    ASSERT_TRUE(apply(OneThread(), G1::Infinity()).IsInfinity());
    ASSERT_TRUE(apply(Team(), G1::Infinity()).IsInfinity());
  }
}

class CurveTest : public PlaceTest {
 protected:
  template <typename Law>
  void ExpectGroupLawMatchesBlst() {
    Random random(3);
    const Fr x = random.Scalar();
    const std::vector<Fr> logs = {Fr::Zero(), Fr::One(), x, -x, x + x, x * Lambda(), -x * Lambda()};
    std::vector<std::array<Fr, 3>> cases;
    for (const Fr& p : logs) {
      for (const Fr& q : logs) cases.push_back({p, q, random.Scalar()});
    }
    for (const Fr& scalar : EdgeScalars()) cases.push_back({x, random.Scalar(), scalar});

    std::vector<LawProbe<Law>> probes;
    for (const auto& [p, q, scalar] : cases) probes.push_back({Lift(p), Lift(q), scalar});
    RunProbes(probes);
    for (size_t i = 0; i < cases.size(); ++i) {
      SCOPED_TRACE(i);
      const auto& [p, q, scalar] = cases[i];
      const LawProbe<Law>& probe = probes[i];
      ASSERT_EQ(probe.sum.ToAffine(), Lift(p + q));
      ASSERT_EQ(probe.twice.ToAffine(), Lift((p + q).template Times<2>()));
      ASSERT_EQ(probe.product.ToAffine(), Lift(p * scalar));
      ASSERT_EQ(probe.compressed.bytes(), PointBytes(p + q));
    }
  }

  template <typename Law>
  void ExpectAccumulatorIsRightOrLost() {
    const Fr p = Random(5).Scalar(), step = p * Lambda().Inverse();
    std::vector<Fr> logs = Random(6).Scalars(40);
    const size_t right = logs.size();
    // The first addition, and then the second, meets an equal point and an opposite one.
    logs.insert(logs.end(), {-p, p, p + step, p - step, Fr::Zero()});
    std::vector<AccumulatorProbe<Law>> probes;
    for (const Fr& q : logs) probes.push_back({Lift(p), Lift(q)});
    RunProbes(probes);
    for (size_t i = 0; i < logs.size(); ++i) {
      const Fr& q = logs[i];
      const Fr sum = i < right ? Lambda() * (q - p) + p - q + p : Fr::Zero();
      ASSERT_EQ(probes[i].sum.ToAffine(), Lift(sum)) << i;
    }
  }

  template <typename Law>
  void ExpectDecodingMatchesBlst() {
    Random random(4);
    std::vector<Fp::Number> xs = {{}, {1}, Fp::Modulus(), Lift(Fr::One()).x.ToCanonical()};
    for (int i = 0; i < 20; ++i) xs.push_back(Fp::Reduce(random.Number<Fp>()).ToCanonical());
    std::vector<DecodeProbe<Law>> probes;
    for (Fp::Number x : xs) {
      for (int flags = 0; flags < 8; ++flags, x[11] += 1U << 29) {
        probes.push_back({CompressedPoint(x)});
      }
    }
    for (const Fr& log : random.Scalars(20)) probes.push_back({Compress(Lift(log))});
    RunProbes(probes);
    std::set<PointFault> seen;
    for (const DecodeProbe<Law>& probe : probes) {
      const std::string bytes = probe.bytes.bytes();
      blst_p1_affine point;
      const BLST_ERROR error =
          blst_p1_uncompress(&point, reinterpret_cast<const byte*>(bytes.data()));
      const bool valid = error == BLST_SUCCESS && blst_p1_affine_in_g1(&point);
      ASSERT_EQ(probe.fault == PointFault::kNone, valid);
      ASSERT_EQ(probe.fault == PointFault::kOffCurve, error == BLST_POINT_NOT_ON_CURVE);
      ASSERT_TRUE(!valid || probe.decoded == FromBlst(point));
      seen.insert(probe.fault);
    }
    EXPECT_EQ(seen.size(), 5);
  }
};

TEST_P(CurveTest, SoloMatchesBlst) { ExpectGroupLawMatchesBlst<OneThread>(); }
TEST_P(CurveTest, TensorSoloMatchesBlst) { ExpectGroupLawMatchesBlst<TensorThread>(); }
TEST_P(CurveTest, TeamMatchesBlst) { ExpectGroupLawMatchesBlst<Team>(); }
TEST_P(CurveTest, AnAccumulatorIsRightOrLost) { ExpectAccumulatorIsRightOrLost<OneThread>(); }
TEST_P(CurveTest, ATensorAccumulatorIsRightOrLost) {
  ExpectAccumulatorIsRightOrLost<TensorThread>();
}
TEST_P(CurveTest, SoloRefusesWhatBlstRefuses) { ExpectDecodingMatchesBlst<OneThread>(); }
TEST_P(CurveTest, TeamRefusesWhatBlstRefuses) { ExpectDecodingMatchesBlst<Team>(); }

INSTANTIATE_TEST_SUITE_P(, CurveTest, ::testing::Values("cpu", "cuda"), PlaceTest::Name);

}  // namespace
}  // namespace fk20::testing
