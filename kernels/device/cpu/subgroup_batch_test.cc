#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "kernels/curve/group_law.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/testing/random.h"
#include "kernels/testing/reference.h"

namespace fk20::testing {
namespace {

// The primes of the cofactor. Their product is 1 - z.
constexpr uint64_t kSmallOrders[] = {3, 11, 10177, 859267, 52437899};

// By doubling and adding, which holds outside the subgroup too.
G1 Times(const G1& point, const Fr::Number& factor) {
  G1 product = G1::Infinity();
  for (int bit = 255; bit >= 0; --bit) {
    product = product + product;
    if ((factor[bit / 32] >> bit % 32 & 1) != 0) product = product + point;
  }
  return product;
}

G1 Times(const G1& point, uint64_t factor) {
  return Times(point,
               Fr::Number{static_cast<uint32_t>(factor), static_cast<uint32_t>(factor >> 32)});
}

G1 PointOfOrder(uint64_t order) {
  for (uint32_t x = 1;; ++x) {
    Affine point;
    Decompress<OneThread>(CompressedPoint({x, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1U << 31}), point);
    const G1 stray =
        Times(Times(G1::FromAffine(point), Fr::Modulus()), (kCurveParameter + 1) / order);
    if (!stray.IsInfinity()) return stray;
  }
}

class SubgroupBatchTest : public ::testing::TestWithParam<std::string> {
 protected:
  SubgroupBatchTest() {
    for (const Fr& scalar : random_.Scalars(9)) good_.push_back(G1::FromAffine(Lift(scalar)));
    good_.insert(good_.end(), {G1::Infinity(), good_[0], Unit::MinusOne() * good_[0]});
  }

  bool AllGood(const std::vector<G1>& points) {
    std::vector<CompressedPoint> compressed;
    for (const G1& point : points) compressed.push_back(Compress(point.ToAffine()));
    std::vector<DecodedPoint> decoded(points.size());
    const Seed seed = Seed::FromTranscript(std::to_string(random_.engine()()));
    const CpuCode::Batch found = code_.DecodeBatch(compressed, seed, decoded.data());
    if (found == CpuCode::Batch::kGivenUp) return false;  // blst refuses the points of order 3.
    for (size_t i = 0; i < points.size(); ++i) {
      Affine alone;
      EXPECT_EQ(decoded[i].fault, Decode<OneThread>(compressed[i], alone));
      EXPECT_TRUE(decoded[i].fault != PointFault::kNone || decoded[i].point == alone);
    }
    return found == CpuCode::Batch::kAllGood;
  }

  const CpuCode& code_ = **ChooseCpuCode(GetParam());
  Random random_{1};
  std::vector<G1> good_;
};

TEST_P(SubgroupBatchTest, GoodPointsPass) {
  EXPECT_TRUE(AllGood(good_));
  EXPECT_TRUE(AllGood(std::vector(100, good_[0])));
  EXPECT_TRUE(AllGood(std::vector(9, G1::Infinity())));
}

TEST_P(SubgroupBatchTest, AStrayOfEachSmallOrderFailsAloneAndAmongOthersThatCancelIt) {
  for (const uint64_t order : kSmallOrders) {
    const G1 stray = PointOfOrder(order), opposite = Unit::MinusOne() * stray;
    ASSERT_TRUE(Times(stray, order).IsInfinity());
    EXPECT_FALSE(AllGood({stray})) << order;
    for (const std::vector<G1>& set : std::vector<std::vector<G1>>{
             {stray}, {stray, opposite}, {stray, stray, opposite + opposite}}) {
      std::vector<G1> points = good_;
      std::ranges::shuffle(points, random_.engine());
      for (size_t i = 0; i < set.size(); ++i) points[i] = points[i] + set[i];
      std::ranges::shuffle(points, random_.engine());
      EXPECT_FALSE(AllGood(points)) << order << ", " << set.size();
    }
  }
}

TEST_P(SubgroupBatchTest, BytesThatAreNoPointFailInAnyPlace) {
  for (size_t place = 0; place < 10; ++place) {
    std::vector compressed(10, Compress(good_[0].ToAffine()));
    compressed[place] = CompressedPoint(Fp::Number{1});
    std::vector<DecodedPoint> decoded(compressed.size());
    EXPECT_EQ(code_.DecodeBatch(compressed, Seed::FromTranscript(""), decoded.data()),
              CpuCode::Batch::kGivenUp);
  }
}

INSTANTIATE_TEST_SUITE_P(, SubgroupBatchTest, ::testing::Values("auto", "scalar", "portable"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace fk20::testing
