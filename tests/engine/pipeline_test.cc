// What the pipeline asks of a device, and what it does when the device fails.
#include "kernels/doors/doors.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "kernels/cpu/cpu_engine.h"
#include "kernels/testing/tapped_device.h"
#include "tests/engine/fixture.h"

namespace fk20::testing {
namespace {

using ::testing::HasSubstr;

TEST(PipelineTest, DoesOnlyTheWorkAskedForAndStaysBrokenAfterAFault) {
  std::map<char, int> launches;  // By the stage's number.
  uint32_t msms = 0;
  Status fault;
  const auto engine = NewTappedEngine([&](Stream& stream, const Stage& stage) {
                        ++launches[TappedDevice::NameOf(stage)[0]];
                        if (const auto* sum = std::get_if<SumTableEntries>(&stage))
                          msms += sum->first_step == 0 ? sum->msms : 0;
                        stream.Launch(stage);
                        return fault;
                      }).value();
  const Known known = Known::Seeded(1);
  const auto prove = [&](Outputs outputs, Urgency urgency = Urgency::kNormal) {
    launches.clear();
    msms = 0;
    return engine->Prove(std::vector{known.Item(outputs)}, Source::kBlob, 64, urgency).status();
  };
  ASSERT_TRUE(prove({.cells = true}).ok());
  EXPECT_EQ(launches['3'] + launches['4'] + launches['5'], 0);
  ASSERT_TRUE(prove({.commitment = true}).ok());
  EXPECT_EQ(launches['4'], 0);
  EXPECT_EQ(msms, 64);
  ASSERT_TRUE(prove(kProofs).ok());
  EXPECT_GT(launches['4'], 0);
  EXPECT_EQ(msms, 128);

  fault = Error(Code::kUnavailable, "fell off the bus");
  EXPECT_EQ(engine->VerifyOpenings(std::vector{known.OpenAt(Fr::One())}, Urgency::kNormal).status(),
            ToAbsl(fault));
  fault = Status();
  EXPECT_TRUE(absl::IsUnavailable(prove(kProofs, Urgency::kUrgent)));
}

TEST(PipelineTest, TheSelfTestCatchesOneLostAddition) {
  const auto engine = NewTappedEngine([](Stream& stream, Stage stage) {
    auto* layer = std::get_if<AddLayer>(&stage);
    if (layer != nullptr && layer->columns == 1 && layer->count > 100) --layer->count;
    stream.Launch(stage);
    return Status();
  });
  EXPECT_THAT(engine.status().message(), HasSubstr("the self-test failed"));
}

TEST(PipelineTest, RefusesOddCellSizes) {
  for (const std::vector<uint32_t>& sizes : {std::vector<uint32_t>{}, {8}, {64, 64}}) {
    EXPECT_THAT(NewCpuEngine(TestSetup(), {.cell_sizes = sizes}).status().message(),
                HasSubstr("the cell sizes must be some of 64, 32, 16"));
  }
}

}  // namespace
}  // namespace fk20::testing
