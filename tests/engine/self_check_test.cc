// The server's check of a whole batch, and the sums of points that make it cheap on a GPU.
#include "server/operations/self_check.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kernels/curve/encoding.h"
#include "kernels/curve/group_law.h"
#include "kernels/testing/random.h"
#include "tests/engine/fixture.h"

namespace fk20::testing {
namespace {

using ::testing::HasSubstr;

// What an engine has said of a polynomial.
struct Said {
  std::string elements, commitment, proofs;
};

std::vector<Said> Truths(Source source, uint32_t cell_size, bool with_proofs) {
  std::vector<Said> batch;
  const Known largest(Polynomial(1, -Fr::One()));  // Every element of its blob is.
  for (const Known& known : {Known::Seeded(1), Known({}), largest, Known::Seeded(2)}) {
    batch.push_back({source == Source::kCoefficients ? ElementBytes(known.polynomial) : known.blob,
                     known.commitment, with_proofs ? known.Proofs(cell_size) : ""});
  }
  return batch;
}

absl::Status Check(Engine& engine, const std::vector<Said>& batch, Source source = Source::kBlob,
                   uint32_t cell_size = kDefaultCellSize) {
  static const std::unique_ptr<Referee> kReferee = NewReferee();
  const Site site{engine, *kReferee, Urgency::kNormal};
  Evidence evidence(site, source, cell_size);
  for (const Said& said : batch)
    evidence.AddCommitment(absl::Cord(said.elements), said.commitment, said.proofs);
  return evidence.Verify();
}

void AddToLast(std::string& points, const G1& addend) {
  const size_t last = points.size() - kBytesPerPoint;
  Affine point;
  ASSERT_EQ(Decode<OneThread>(CompressedPoint::FromBytes(points.substr(last)), point),
            PointFault::kNone);
  points.replace(last, kBytesPerPoint,
                 Compress((G1::FromAffine(point) + addend).ToAffine()).bytes());
}

TEST_P(EngineTest, TheSelfCheckPassesATrueBatch) {
  for (const Source source : {Source::kBlob, Source::kCoefficients}) {
    EXPECT_EQ(Check(engine(), Truths(source, kDefaultCellSize, false), source), absl::OkStatus());
    const uint32_t size = source == Source::kBlob ? 64 : engine().info().cell_sizes.back();
    EXPECT_EQ(Check(engine(), Truths(source, size, true), source, size), absl::OkStatus());
  }
}

TEST_P(EngineTest, TheSelfCheckFindsAnyFaultInABatch) {
  const G1 one = G1::FromAffine(Lift(Fr::One()));
  const G1 of_order_three = {Fp::Zero(), Fp::One() + Fp::One(), Fp::One()};
  for (const auto part : {&Said::commitment, &Said::proofs}) {
    const std::vector<Said> truth = Truths(Source::kBlob, 64, part == &Said::proofs);
    std::vector<std::vector<Said>> spoilt(7, truth);
    AddToLast(spoilt[0].front().*part, one);
    AddToLast(spoilt[1].back().*part, of_order_three);
    AddToLast(spoilt[2][1].*part, one);  // These two cancel in a plain sum,
    AddToLast(spoilt[2][2].*part, Unit::MinusOne() * one);
    std::swap(spoilt[3].front().*part, spoilt[3].back().*part);  // and so do these.
    (spoilt[4][1].*part)[0] = '\0';
    spoilt[5][1].elements = WithModulusAt(spoilt[5][1].elements, 4095);  // The same polynomial.
    spoilt[6].back().commitment = truth.front().commitment;
    for (size_t i = 0; i < spoilt.size(); ++i) {
      const absl::Status status = Check(engine(), spoilt[i]);
      EXPECT_TRUE(absl::IsUnavailable(status)) << i;
      EXPECT_THAT(status.message(), HasSubstr("the self-check failed")) << i;
    }
  }
}

TEST_P(EngineTest, SumsOfPointsThatOutgrowABatch) {
  if (engine().info().kind == "cpu") {
    EXPECT_TRUE(absl::IsUnimplemented(engine().SumPoints({}, Urgency::kNormal).status()));
    return;
  }
  Random random(4);
  std::vector<Fr> logarithms = random.Scalars(129), sums(129, Fr::Zero());
  logarithms[7] = Fr::Zero();
  std::string points = PointBytes(logarithms);
  std::vector<WeightedPoints> lists;
  while (lists.size() * sums.size() <= 2 * engine().Limits(64).cells) {
    const Fr weight = lists.empty() ? Fr::Zero() : random.Scalar();
    lists.push_back({points, weight.ToBytes().bytes()});
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += weight * logarithms[i];
    std::ranges::rotate(logarithms, logarithms.begin() + 1);
    std::ranges::rotate(points, points.begin() + kBytesPerPoint);
  }
  EXPECT_EQ(engine().SumPoints(lists, Urgency::kNormal).value(), PointBytes(sums));

  const auto refusal = [&](const WeightedPoints& second) {
    const absl::Status status = engine().SumPoints({{lists[1], second}}, Urgency::kUrgent).status();
    return absl::IsInvalidArgument(status) ? std::string(status.message()) : "";
  };
  const std::string& weight = lists[1].weight;
  EXPECT_THAT(refusal({points.substr(kBytesPerPoint), weight}), HasSubstr("a list has 6144 bytes"));
  EXPECT_THAT(refusal({points, WithModulusAt(weight, 0)}), HasSubstr("a weight is not below"));
  points.replace(kBytesPerPoint, kBytesPerPoint, "\x80" + std::string(46, '\0') + "\x04");
  EXPECT_EQ(refusal({points, weight}), "point 1 of list 1 is not in the subgroup");
}

}  // namespace
}  // namespace fk20::testing
