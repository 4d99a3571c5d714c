// Each instruction set's own ways, against the stages' items and the definitions.
#include "kernels/device/cpu/cpu_code.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "kernels/curve/group_law.h"
#include "kernels/testing/random.h"
#include "kernels/testing/reference.h"

namespace fk20::testing {
namespace {

std::vector<Affine> Normalised(const std::vector<G1>& points) {
  std::vector<Affine> affine;
  for (const G1& point : points) {
    EXPECT_FALSE(point.y.IsZero());  // (0, 0, 0) would pass for infinity.
    affine.push_back(point.ToAffine());
  }
  return affine;
}

class CpuCodeTest : public ::testing::TestWithParam<std::string> {
 protected:
  // Among the small ones, equal points, opposite points and infinity keep meeting.
  Fr Logarithm(bool small) {
    if (!small) return random_.Scalar();
    return random_.Below(4) == 0 ? Fr::Zero()
                                 : Unit{static_cast<uint8_t>(random_.Below(6))}.ToScalar();
  }

  std::vector<G1> Points(size_t count, bool small, bool affine = false) {
    std::vector<G1> points;
    while (points.size() < count) {
      const G1 point = G1::FromAffine(Lift(Logarithm(small)));
      const Fp z = affine ? Fp::One() : Fp::Reduce(random_.Number<Fp>());
      points.push_back({point.x * z, point.y * z, point.z * z});
    }
    return points;
  }

  template <typename S>
  static void RunItems(const S& stage) {
    const Extent extent = stage.extent();
    for (uint32_t i = 0; i < extent.items(); ++i) {
      stage.template Run<OneThread>(i / extent.columns, i % extent.columns);
    }
  }

  // make(points) is a stage that works on them.
  void ExpectAsItsItems(std::vector<G1> points, auto make) {
    std::vector<G1> expected = points;
    RunItems(make(expected.data()));
    if (!code_.Run(make(points.data()), pool_)) {
      EXPECT_EQ(code_.lanes(), 1);
      RunItems(make(points.data()));
    }
    EXPECT_TRUE(Normalised(points) == Normalised(expected));
  }

  Random random_{1};
  ThreadPool pool_{2};
  const CpuCode& code_ = **ChooseCpuCode(GetParam());
};

TEST_P(CpuCodeTest, AddsAnyPointsWithAnyUnit) {
  constexpr uint32_t kInputs = 20, kOps = 151;
  for (const uint32_t columns : {1, 3}) {
    std::vector<AddOp> ops;
    for (uint32_t i = 0; i < kOps; ++i) {
      ops.push_back({kInputs + i,
                     random_.Below(kInputs),
                     random_.Below(kInputs),
                     {static_cast<uint8_t>(random_.Below(6))}});
    }
    std::vector<G1> slots = Points(kInputs * columns, /*small=*/columns == 1);
    slots.resize((kInputs + kOps) * columns, G1::Infinity());
    ExpectAsItsItems(slots, [&](G1* own) { return AddLayer{ops.data(), kOps, columns, own}; });
  }
}

TEST_P(CpuCodeTest, ScalesByLongAndShortConstantsSideBySide) {
  constexpr uint32_t kOps = 75, kInputs = 9;
  std::vector<ScaleOp> ops;
  std::vector<ChainStep> steps;
  for (uint32_t i = 0; i < kOps; ++i) {
    const Fr shorter = Fr::FromInteger(i / 3) + Logarithm(true) * Fr::FromInteger(i % 9);
    const std::vector<ChainStep> chain = MakeChain(i % 3 == 2 ? random_.Scalar() : shorter);
    ops.push_back({.ways = 1 + i % 2,
                   .target = {kInputs + 2 * i, kInputs + 2 * i + 1},
                   .source = {random_.Below(kInputs), random_.Below(kInputs)},
                   .first_step = static_cast<uint32_t>(steps.size()),
                   .steps = static_cast<uint32_t>(chain.size())});
    steps.insert(steps.end(), chain.begin(), chain.end());
  }
  std::vector<G1> slots = Points(kInputs, /*small=*/false);
  slots[0] = G1::Infinity();
  slots.resize(kInputs + 2 * kOps, slots[1]);
  ExpectAsItsItems(slots,
                   [&](G1* own) { return ScaleLayer{ops.data(), steps.data(), kOps, 1, own}; });
}

TEST_P(CpuCodeTest, FoldsInEveryShape) {
  constexpr uint32_t kCount = 21, kLayers = 8, kPoints = (kLayers + 1) * kCount;
  std::vector<std::vector<G1>> samples = {Points(kPoints, true), Points(kPoints, false)};
  samples.resize(4, Points(kPoints, false, /*affine=*/true));
  samples[3][6 * kCount] = samples[3][7 * kCount];
  for (const std::vector<G1>& points : samples) {
    for (const uint32_t fan_in : {2U, kLayers}) {
      for (const uint32_t doublings : {0, 1, 4}) {
        for (const bool resume : {false, true}) {
          ExpectAsItsItems(points, [&](G1* own) {
            return FoldPoints{
                kCount, kCount, kLayers, fan_in, doublings, own, own + kLayers * kCount, resume};
          });
        }
      }
    }
  }
}

// Enough items for affine sums in every lane, and enough steps to overflow a limb that grows.
// Then one item starts with a point and its opposite, and its block is done the slow way.
TEST_P(CpuCodeTest, FoldsManyAffinePoints) {
  constexpr uint32_t kCount = 163, kLayers = 64;
  const std::vector<G1> choices = Points(997, false, /*affine=*/true);
  std::vector<G1> points((kLayers + 1) * kCount);
  for (size_t i = 0; i < points.size(); ++i) points[i] = choices[i % choices.size()];
  for (const uint32_t doublings : {0, 1}) {
    ExpectAsItsItems(points, [&](G1* own) {
      G1* const totals = own + kLayers * kCount;
      return FoldPoints{kCount, kCount, kLayers, kLayers, doublings, own, totals, /*resume=*/true};
    });
    G1& opposite = points[(kLayers - 1) * kCount + 5] = points[kLayers * kCount + 5];
    opposite.y = -opposite.y;
  }
}

// The largest elements make the largest sums.
TEST_P(CpuCodeTest, TransformsRowsOfEveryLength) {
  const RootTables roots = HostRoots();
  const Fr largest = Fr::FromMontgomery(Fr::Modulus() - Fr::Number{1});
  for (const auto& given :
       {random_.Scalars(kElementsPerBlob), std::vector(kElementsPerBlob, largest)}) {
    for (uint32_t k = 1; k <= Tile::kSize; k *= 2) {
      const Geometry geometry = {kElementsPerBlob / k, k};
      const auto expect_same = [&](auto make) {
        std::vector<Fr> found(2 * given.size(), Fr::Zero()), expected = found;
        RunTiles<Tile>(make(expected.data()), pool_);
        EXPECT_TRUE(code_.Run(make(found.data()), pool_));
        EXPECT_TRUE(found == expected) << k;
      };
      expect_same(
          [&](Fr* to) { return InterpolateRows{roots, geometry, given[0], 1, given.data(), to}; });
      expect_same([&](Fr* to) { return EvaluateRows{roots, geometry, 1, 0, 2, given.data(), to}; });
    }
  }
}

TEST_P(CpuCodeTest, InterpolatesAnyNumberOfCells) {
  for (const uint32_t l : {1, 16, 64}) {
    for (const uint32_t count : {1U, Tile::kSize / l / 2 + 1, Tile::kSize / l}) {
      std::vector<uint32_t> indices(Tile::kSize / l);
      for (uint32_t& index : indices) index = random_.Below(CellsPerBlob(l));
      Fr found[Tile::kSize], expected[Tile::kSize];
      for (uint32_t i = 0; i < Tile::kSize; ++i) found[i] = expected[i] = random_.Scalar();
      Tile(expected).Interpolate(HostRoots(), l, [&](uint32_t n) { return indices[n]; });
      code_.Interpolate(found, l, std::span(indices).first(count));
      EXPECT_TRUE(std::equal(found, found + count * l, expected)) << l << ", " << count;
    }
  }
}

// One bad entry among good ones, so that it reaches every lane and only some blocks.
TEST_P(CpuCodeTest, SumsTableEntriesThatMeetTheirEqualsOppositesOrInfinity) {
  const Comb comb(32, 1, 8);
  constexpr uint32_t kMsms = 5, kBlobs = 3, kSteps = 64, kParts = 2;
  std::vector<Affine> entries = Normalised(Points(kMsms * comb.entries_per_msm(), false));
  std::vector<uint32_t> digits(kMsms * kBlobs * comb.steps() * 2);
  for (uint32_t& word : digits) word = random_.engine()();
  const Affine first = entries[0];
  for (const Affine& planted : {entries[8], first, Affine{first.x, -first.y}, Affine::Infinity()}) {
    entries[8] = planted;  // The first of the second group.
    ExpectAsItsItems(std::vector(kParts * kSteps * kMsms * kBlobs, G1::Infinity()), [&](G1* sums) {
      return SumTableEntries{{comb, entries.data()}, kMsms, kBlobs, 64, kSteps, kParts,
                             digits.data(),          sums};
    });
  }
}

TEST_P(CpuCodeTest, ExtendsATableWhateverItsBases) {
  const Comb comb(64, 1, 16);
  for (const bool small : {false, true}) {
    const std::vector<Affine> points = Normalised(Points(61, small));
    std::vector<CombBase> bases(kTerms);
    std::vector<Affine> entries(comb.msms() * comb.entries_per_msm());
    for (CombBase& base : bases) base.twice = points[random_.Below(30)];
    for (Affine& entry : entries) entry = points[30 + random_.Below(31)];
    std::vector<Affine> expected = entries;
    const ExtendTable reference{{comb, expected.data()}, bases.data(), 2};
    for (uint32_t i = 0; i < reference.size(); ++i) reference(i);
    const bool ran = code_.Run(ExtendTable{{comb, entries.data()}, bases.data(), 2}, pool_);
    EXPECT_EQ(ran, code_.lanes() > 1);
    EXPECT_EQ(entries == expected, ran);
  }
}

TEST_P(CpuCodeTest, DecodesGoodAndBadPointsInEveryLane) {
  std::vector<CompressedPoint> samples = {Compress(Affine::Infinity())};
  for (const Affine& point : Normalised(Points(4, false))) samples.push_back(Compress(point));
  for (const uint32_t top : {0x80000000, 0xa0000000, 0x9fffffff, 0xc0000000, 0xe0000000, 0U}) {
    for (uint32_t x = 0; x < 5; ++x)
      samples.emplace_back(Fp::Number{x, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, top});
  }
  std::ranges::shuffle(samples, random_.engine());
  for (size_t first = 0; first < samples.size(); ++first) {
    const auto some =
        std::span(samples).subspan(first, std::min<size_t>(code_.lanes(), samples.size() - first));
    std::vector<DecodedPoint> decoded(some.size());
    code_.Decode(some, decoded.data());
    for (size_t i = 0; i < some.size(); ++i) {
      Affine point;
      EXPECT_EQ(decoded[i].fault, Decode<OneThread>(some[i], point));
      EXPECT_TRUE(decoded[i].fault != PointFault::kNone || decoded[i].point == point);
    }
  }
}

TEST_P(CpuCodeTest, SumsMultiplesOfAnyPointsByAnyScalars) {
  for (const size_t count : {0, 1, 2, 3, 4, 15, 40, 700, 1500}) {
    for (const int kind : {0, 1, 2, 3}) {
      std::vector<std::pair<Fr, Affine>> bases;
      for (int i = 0; i < 12; ++i) {
        const Fr logarithm = Logarithm(kind % 2 == 0);
        bases.emplace_back(logarithm, Lift(logarithm));
      }
      std::vector<Multiple> terms;
      Fr sum = Fr::Zero();
      while (terms.size() < count) {
        const auto& [logarithm, point] = bases[random_.Below(bases.size())];
        const Fr scalar = Logarithm(kind < 2) * Fr::FromInteger(1U << count % 32);
        terms.push_back({point, SplitScalar::From(scalar)});
        sum += scalar * logarithm;
      }
      EXPECT_TRUE(Normalised({code_.SumMultiples(terms)})[0] == Lift(sum)) << count << ", " << kind;
    }
  }
}

TEST_P(CpuCodeTest, SumsRowsOfAnyPoints) {
  for (const size_t length : {1, 16, 64}) {
    for (const bool small : {false, true}) {
      const std::vector<G1> points = Points(CpuCode::kMostLanes * length, small);
      std::vector found(CpuCode::kMostLanes, G1::Infinity()), expected = found;
      for (size_t i = 0; i < points.size(); ++i) {
        expected[i / length] = expected[i / length] + points[i];
      }
      code_.SumRows(Normalised(points), found.data());
      EXPECT_TRUE(Normalised(found) == Normalised(expected)) << length;
    }
  }
}

TEST_P(CpuCodeTest, CombinesAndHalvesScalarsUpToTheLargest) {
  const Fr largest = -Fr::FromMontgomery({1});
  for (const size_t size : {1, 8, 16, 64}) {
    for (const std::vector<Fr>& given : {random_.Scalars(size), std::vector(size, largest)}) {
      std::vector<Fr> sum(size);
      code_.Combine(std::vector<WeightedRow>(50, {given[0], given.data()}), sum);
      for (size_t i = 0; i < size; ++i) EXPECT_TRUE(sum[i] == given[0] * given[i].Times<50>());

      std::vector<Fr> values = given;
      Fr z = largest;
      for (size_t count = size; count > 1; count /= 2, z = z.Square()) {
        code_.Halve(std::span(values).first(count), z);
      }
      EXPECT_TRUE(values[0] == Evaluate(InverseFft(given), largest) * Fr::FromInteger(size));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, CpuCodeTest, ::testing::Values("auto", "scalar", "portable"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace fk20::testing
