// Which calls wait for which work: lazy tables, urgent calls, and the turns of full batches.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <future>
#include <latch>
#include <numeric>

#include "tests/engine/fixture.h"

namespace fk20::testing {
namespace {

using ::testing::HasSubstr;

// Stops the first thread that passes after it is armed, until it is opened.
class Gate {
 public:
  void Arm() { armed_ = true; }
  void Pass() {
    if (!armed_.exchange(false)) return;
    reached_.count_down();
    opened_.wait();
  }
  void AwaitArrival() { reached_.wait(); }
  void Open() { opened_.count_down(); }

 private:
  std::atomic<bool> armed_ = false;
  std::latch reached_{1}, opened_{1};
};

std::string Commit(Engine& engine, const Known& known, Urgency urgency) {
  const std::vector items = {known.Item({.commitment = true})};
  return engine.Prove(items, Source::kBlob, 64, urgency).value()[0].value().commitment;
}

void ExpectCallsWithNoMsmToWork(Engine& engine, const Known& known) {
  constexpr auto kNormal = Urgency::kNormal;
  constexpr auto kValid = Verdict::Kind::kValid;
  const std::vector extend = {known.Item({.cells = true})};
  EXPECT_EQ(engine.Prove(extend, Source::kBlob, 64, kNormal).value()[0]->cells, known.cells);

  std::vector<ProveItem> half = {
      {absl::Cord(known.cells.substr(kBytesPerBlob)), std::vector<uint32_t>(64), {.cells = true}}};
  std::iota(half[0].cell_indices.begin(), half[0].cell_indices.end(), 64);
  EXPECT_EQ(engine.Prove(half, Source::kCells, 64, kNormal).value()[0]->cells, known.cells);

  const std::vector<CellBatch> cell = {
      {absl::Cord(known.commitment),
       {0},
       absl::Cord(known.cells.substr(0, BytesPerCell(64))),
       absl::Cord(PointBytes(Quotient(known.polynomial, 64, Fr::One(), known.secret)))}};
  EXPECT_EQ(engine.VerifyCells(cell, 64, kNormal).value()[0].kind, kValid);
  const std::vector<BlobClaim> blob = {
      {absl::Cord(known.blob), known.commitment, known.BlobProof(known.commitment)}};
  EXPECT_EQ(engine.VerifyBlobs(blob, kNormal).value()[0].kind, kValid);
  const std::vector opening = {known.OpenAt(Fr::One())};
  EXPECT_EQ(engine.VerifyOpenings(opening, kNormal).value()[0].kind, kValid);
}

TEST(WaitingTest, LazyTablesAreBuiltOnceAndHoldUpOnlyTheCallsThatNeedThem) {
  std::atomic<int> tables = 0;
  Gate gate;
  const auto tap = [&](Stream& stream, const Stage& stage) {
    if (std::holds_alternative<SeedTable>(stage)) {
      ++tables;
      gate.Pass();
    }
    stream.Launch(stage);
    return Status();
  };
  const auto engine = NewTappedEngine(tap, {.lazy_tables = true}).value();
  const Known known = Known::Seeded(1);
  ExpectCallsWithNoMsmToWork(*engine, known);
  EXPECT_GT(engine->Limits(64).blobs, 0);
  EXPECT_TRUE(engine->Open({}, Urgency::kNormal).ok());
  EXPECT_TRUE(absl::IsInvalidArgument(
      engine->Prove(std::vector{known.Item(kProofs)}, Source::kBlob, 32, Urgency::kNormal)
          .status()));
  ASSERT_EQ(tables, 0);

  gate.Arm();
  auto first = std::async(std::launch::async, [&] {
    const std::vector<OpenItem> items = {{absl::Cord(known.blob), Fr::One().ToBytes().bytes()}};
    return engine->Open(items, Urgency::kNormal).value()[0].value().proof;
  });
  gate.AwaitArrival();
  auto second =
      std::async(std::launch::async, [&] { return Commit(*engine, known, Urgency::kUrgent); });
  ExpectCallsWithNoMsmToWork(*engine, known);
  gate.Open();
  EXPECT_EQ(first.get(), known.OpenAt(Fr::One()).proof);
  EXPECT_EQ(second.get(), known.commitment);
  EXPECT_EQ(tables, 1);
}

TEST(WaitingTest, LazyTablesThatFailTheSelfTestAreNeverUsed) {
  const auto tap = [](Stream& stream, const Stage& stage) {
    if (TappedDevice::NameOf(stage) != "4 scalings") stream.Launch(stage);
    return Status();
  };
  const auto engine = NewTappedEngine(tap, {.lazy_tables = true}).value();
  const Known known = Known::Seeded(1);
  ProveItem checked = known.Item({.cells = true});
  checked.expected_commitment = known.commitment;
  for (const ProveItem& item : {checked, known.Item({.blob_proof = true}), known.Item(kProofs)}) {
    const absl::Status status =
        engine->Prove(std::vector{item}, Source::kBlob, 64, Urgency::kNormal).status();
    EXPECT_TRUE(absl::IsUnavailable(status));
    EXPECT_THAT(status.message(), HasSubstr("the self-test failed"));
  }
}

TEST(WaitingTest, AnUrgentCallPassesANormalBatchThatHoldsEveryThread) {
  const auto pool = std::make_shared<ThreadPool>(2);
  std::atomic<bool> armed = false;
  std::latch held(2), released(1);
  const auto tap = [&](Stream& stream, const Stage& stage) {
    if (armed.exchange(false)) {
      pool->ForEach(2, [&](size_t) {
        held.count_down();
        released.wait();
      });
    }
    stream.Launch(stage);
    return Status();
  };
  const auto engine = NewTappedEngine(tap, {}, pool).value();
  const Known known = Known::Seeded(1);
  armed = true;
  auto normal =
      std::async(std::launch::async, [&] { return Commit(*engine, known, Urgency::kNormal); });
  held.wait();
  EXPECT_EQ(Commit(*engine, known, Urgency::kUrgent), known.commitment);
  released.count_down();
  EXPECT_EQ(normal.get(), known.commitment);
}

TEST(WaitingTest, OnlyTheMsmsOfAThirdFullBatchWaitForATurn) {
  std::array<Gate, 2> in_msms;
  Gate before_msms;
  std::atomic<int> msms = 0;
  const auto engine = NewTappedGpuTwin([&](Stream& stream, const Stage& stage) {
    if (std::holds_alternative<DivideByLinear>(stage)) before_msms.Pass();
    if (std::holds_alternative<RecodeScalars>(stage)) {
      ++msms;
      for (Gate& gate : in_msms) gate.Pass();
    }
    stream.Launch(stage);
    return Status();
  });
  const Known known = Known::Seeded(1);
  const size_t full = engine->Limits(64).blobs;
  const auto prove = [&](Outputs outputs, Urgency urgency) {
    const std::vector items(full, known.Item(outputs));
    return engine->Prove(items, Source::kBlob, 64, urgency).value().back().value();
  };
  const auto hold = [&](Gate& gate, Outputs outputs) {
    gate.Arm();
    auto held = std::async(std::launch::async, prove, outputs, Urgency::kNormal);
    gate.AwaitArrival();
    return held;
  };
  auto first = hold(in_msms[0], {.commitment = true}), second = hold(in_msms[1], kProofs);
  EXPECT_EQ(prove({.cells = true}, Urgency::kNormal).cells, known.cells);
  EXPECT_EQ(Commit(*engine, known, Urgency::kNormal), known.commitment);

  msms = 0;
  before_msms.Arm();
  auto third = std::async(std::launch::async, [&] {
    const std::vector items(full, OpenItem{absl::Cord(known.blob), Fr::One().ToBytes().bytes()});
    return engine->Open(items, Urgency::kNormal).value().back().value().proof;
  });
  before_msms.AwaitArrival();
  before_msms.Open();
  EXPECT_EQ(prove({.commitment = true}, Urgency::kUrgent).commitment, known.commitment);
  EXPECT_EQ(msms, 1);  // The urgent batch's, though the third had a start on it.

  in_msms[0].Open();
  EXPECT_EQ(first.get().commitment, known.commitment);
  EXPECT_EQ(third.get(), known.OpenAt(Fr::One()).proof);
  in_msms[1].Open();
  EXPECT_EQ(second.get().cell_proofs, known.Proofs(64));
}

}  // namespace
}  // namespace fk20::testing
