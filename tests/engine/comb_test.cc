// The comb's digits and table, and which comb a budget buys.
#include "kernels/stages/comb.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "kernels/engine/prove/comb_choice.h"
#include "kernels/stages/table.h"
#include "kernels/testing/random.h"
#include "kernels/testing/reference.h"

namespace fk20::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

constexpr size_t kMib = 1 << 20;

Fr Spell(const Limbs<4>& half) {
  return Fr::Reduce({half[0], half[1], half[2], half[3]}) -
         Fr::Reduce({~half[0], ~half[1], ~half[2], ~half[3]});
}

Fr Spell(const CombScalar& scalar) {
  return Spell(scalar.half[0]) + Unit::Lambda().ToScalar() * Spell(scalar.half[1]);
}

TEST(CombTest, TheDigitsSpellTheScalarOnBothSidesOfEveryQuotient) {
  const Limbs<4> zero = {}, one = {1}, lambda = LambdaLimbs();
  const std::vector edges = {zero, one, lambda - one, lambda, lambda + one, zero - one};
  std::vector<Fr> scalars = Random(1).Scalars(1000);
  scalars.insert(scalars.end(), {Fr::Zero(), Fr::One(), -Fr::One()});
  for (const Limbs<4>& remainder : edges) {
    for (const Limbs<4>& quotient : edges) scalars.push_back(Spell({{remainder, quotient}}));
  }
  const Fr factor = Fr::FromInteger(7).Inverse();
  for (const Fr& scalar : scalars) {
    ASSERT_EQ(Spell(CombScalar::From(scalar.Times<7>(), CombFactor::Of(factor))), scalar);
  }
}

// Among such small multiples, sums meet their equals, their opposites and infinity.
TEST(CombTest, AnEntryIsTheSignedSumOfItsGroupWhateverTheBases) {
  const Comb comb(32, 1, 6);
  Random random(2);
  std::vector<Fr> logs;
  std::vector<G1> terms;
  for (uint32_t i = 0; i < comb.l; ++i) {
    logs.push_back(Fr::FromInteger(random.Below(5)) - Fr::FromInteger(2));
    terms.push_back(G1::FromAffine(Lift(logs.back())));
  }
  // The first MSM's items come first in every stage.
  const auto run = [&](const auto& stage) {
    for (uint32_t i = 0; i < stage.size() / comb.msms(); ++i) stage(i);
  };
  std::vector<CombBase> bases(comb.bases());
  std::vector<Affine> entries(comb.entries_per_msm());
  const Table table = {comb, entries.data()};
  run(CutTeeth{comb, terms.data(), bases.data()});
  run(SeedTable{table, bases.data()});
  for (uint32_t bit = 0; bit < 5; ++bit) run(ExtendTable{table, bases.data(), bit});

  std::vector<Affine> expected;
  uint32_t first = 0;
  for (const uint32_t size : {6, 6, 5, 5, 5, 5}) {
    for (uint32_t digits = 1U << (size - 1); digits < 1U << size; ++digits) {
      Fr sum = Fr::Zero();
      for (uint32_t i = 0; i < size; ++i) {
        sum += (digits >> i & 1) != 0 ? logs[first + i] : -logs[first + i];
      }
      expected.push_back(Lift(sum));
    }
    first += size;
  }
  EXPECT_TRUE(entries == expected);
}

TEST(CombTest, EveryBudgetFromSixMibForEachTableIsKept) {
  for (const std::vector<uint32_t>& sizes : {std::vector{64U}, {32}, {16}, {16, 64, 32}}) {
    const size_t least = 6 * kMib * sizes.size();
    EXPECT_THAT(ChooseCombs(sizes, least - 1).status().message(), HasSubstr("need at least"));
    for (size_t budget = least; budget < size_t{1} << 40; budget += budget / 3) {
      const std::vector<Comb> combs = ChooseCombs(sizes, budget).value();
      size_t bytes = 0;
      for (const Comb& comb : combs) bytes += comb.table_bytes();
      EXPECT_LE(bytes, std::min(budget, size_t{75} << 30));
    }
  }
}

// As docs/algorithm.md quotes them.
TEST(CombTest, BudgetsBuyTheStatedCombs) {
  std::vector<std::pair<uint32_t, uint32_t>> teeth_and_groups;
  for (const size_t mib : {32, 400, 2048, 8192, 16384, 32768}) {
    const Comb comb = ChooseCombs(std::vector{64U}, mib * kMib).value()[0];
    teeth_and_groups.emplace_back(comb.teeth, comb.groups);
  }
  EXPECT_THAT(teeth_and_groups, ElementsAre(Pair(1, 7), Pair(1, 5), Pair(1, 4), Pair(4, 16),
                                            Pair(2, 7), Pair(4, 14)));
}

}  // namespace
}  // namespace fk20::testing
