// Plans are linear, so they are run here on discrete logarithms in place of points.
#include "kernels/plan/plan.h"

#include <gtest/gtest.h>

#include <span>
#include <vector>

#include "kernels/plan/fk20_maps.h"
#include "kernels/testing/random.h"
#include "kernels/testing/reference.h"

namespace fk20::testing {
namespace {

Fr ConstantOf(std::span<const ChainStep> chain) {
  const Fr theta = Unit::Lambda().ToScalar() - Unit::LambdaSquared().ToScalar();
  Fr sum = Fr::Zero();
  for (const ChainStep step : chain) {
    for (int i = 0; i <= step.digit; ++i) sum += (step.unit * StepToDigit(i)).ToScalar();
    for (int i = 0; i < step.doublings; ++i) sum += sum;
    for (int i = 0; i < step.thetas; ++i) sum *= theta;
  }
  return sum;
}

std::vector<Fr> Interpret(const Plan& plan, std::vector<Fr> slots) {
  slots.resize(plan.slots, Fr::Zero());
  for (const Plan::Layer& layer : plan.layers) {
    std::vector<int> reads(plan.slots), writes(plan.slots);
    const auto read = [&](uint32_t slot) { return ++reads[slot], slots[slot]; };
    const auto write = [&](uint32_t slot, const Fr& value) { ++writes[slot], slots[slot] = value; };
    for (uint32_t i = layer.first; i < layer.first + layer.count; ++i) {
      if (!layer.is_scaling) {
        const AddOp& op = plan.adds[i];
        write(op.target, read(op.first) + op.unit.ToScalar() * read(op.second));
        continue;
      }
      const ScaleOp& op = plan.scales[i];
      const Fr constant = ConstantOf(std::span(plan.steps).subspan(op.first_step, op.steps));
      for (uint32_t way = 0; way < op.ways; ++way) {
        write(op.target[way], constant * read(op.source[way]));
      }
    }
    for (uint32_t slot = 0; slot < plan.slots; ++slot) {
      EXPECT_LE(writes[slot], reads[slot] > 0 || slot < plan.inputs ? 0 : 1)
          << "a race on " << slot;
    }
  }
  return {slots.begin() + plan.inputs, slots.begin() + plan.inputs + plan.outputs};
}

size_t Scalings(const Plan& plan) {
  size_t count = 0;
  for (const ScaleOp& op : plan.scales) count += op.ways;
  return count;
}

TEST(PlanTest, BasesAreTheFftOfTheReversedRow) {
  for (const uint32_t k : {2, 64, 256}) {
    const std::vector<Fr> row = Random(k).Scalars(k);
    Polynomial reversed(2 * k, Fr::Zero());
    for (uint32_t b = 0; b < k; ++b) reversed[(2 * k - b) % (2 * k)] = row[b];
    EXPECT_EQ(Interpret(PlanBases(k), row), Fft(reversed, 2 * k)) << k;
  }
}

// The textbook's stage 4: an inverse FFT, truncation and an FFT.
TEST(PlanTest, EveryStrategyMatchesTwoFfts) {
  for (const uint32_t k : {4, 16, 64, 128, 256}) {
    Polynomial product = Random(k).Scalars(2 * k);
    product[k - 1] = Fr::Zero();
    std::vector<Fr> u = Fft(product, 2 * k);
    for (Fr& x : u) x *= Fr::FromInteger(2).Inverse();
    std::vector<Fr> expected = Fft({product.begin(), product.begin() + k}, 2 * k);
    EXPECT_EQ(Interpret(PlanProofs(k, {8, true}, /*commits=*/false), u), expected) << k;
    expected.push_back(product.back());
    for (const Strategy strategy :
         {Strategy{2}, {4}, {8}, {16}, {2, true}, {4, true}, {8, true}, {16, true}}) {
      EXPECT_EQ(Interpret(PlanProofs(k, strategy), u), expected)
          << k << " " << strategy.toom_radix << " " << strategy.splits;
    }
  }
}

// Scalings, additions and layers, as docs/algorithm.md quotes them.
TEST(PlanTest, HasTheStatedCosts) {
  const auto cost = [](uint32_t k, Strategy strategy) {
    const Plan plan = PlanProofs(k, strategy);
    return std::vector{Scalings(plan), plan.adds.size(), plan.layers.size()};
  };
  using Cost = std::vector<size_t>;
  EXPECT_EQ(cost(64, {2}), (Cost{762, 2500, 14}));
  EXPECT_EQ(cost(64, {4}), (Cost{490, 2836, 16}));
  EXPECT_EQ(cost(64, {8}), (Cost{386, 4110, 31}));
  EXPECT_EQ(cost(64, {4, true}), (Cost{360, 2920, 26}));
  EXPECT_EQ(cost(64, {8, true}), (Cost{320, 4092, 41}));
  EXPECT_EQ(cost(64, {16, true}), (Cost{264, 6508, 71}));
  EXPECT_EQ(cost(256, {4}), (Cost{3330, 20956, 21}));
  EXPECT_EQ(cost(256, {4, true}), (Cost{2416, 20812, 37}));
  EXPECT_EQ(cost(256, {8, true}), (Cost{1736, 32004, 70}));
  EXPECT_EQ(cost(256, {16, true}), (Cost{1600, 40636, 82}));
}

}  // namespace
}  // namespace fk20::testing
