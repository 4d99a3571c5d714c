#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kernels/testing/random.h"
#include "tests/engine/fixture.h"

namespace fk20::testing {
namespace {

using ::testing::HasSubstr;

// One letter for each verdict: valid, invalid or malformed.
std::string Letters(const Engine::Verdicts& verdicts) {
  std::string letters;
  for (const Verdict& verdict : verdicts.value()) letters += "vim"[static_cast<int>(verdict.kind)];
  return letters;
}

struct Cell {
  std::string commitment;
  uint32_t index;
  std::string elements, proof;
};
using Cells = std::vector<Cell>;

Cells CellsOf(const Known& known, uint32_t size = 64) {
  const std::string proofs = known.Proofs(size);
  Cells cells;
  for (uint32_t j = 0; j < CellsPerBlob(size); ++j) {
    cells.push_back({known.commitment, j,
                     known.cells.substr(j * BytesPerCell(size), BytesPerCell(size)),
                     proofs.substr(j * kBytesPerPoint, kBytesPerPoint)});
  }
  return cells;
}

Engine::Verdicts Verify(Engine& engine, const std::vector<Cells>& lists, uint32_t size = 64) {
  std::vector<CellBatch> batches;
  for (const Cells& cells : lists) {
    CellBatch& batch = batches.emplace_back();
    for (const Cell& cell : cells) {
      batch.commitments.Append(cell.commitment);
      batch.cell_indices.push_back(cell.index);
      batch.cells.Append(cell.elements);
      batch.proofs.Append(cell.proof);
    }
  }
  return engine.VerifyCells(batches, size, Urgency::kNormal);
}

Cell Shifted(Cell cell, const Fr& amount) {
  const Fr element = Fr::Reduce(Fr::Bytes::FromBytes(cell.elements).value()) + amount;
  cell.elements.replace(0, kBytesPerElement, element.ToBytes().bytes());
  return cell;
}

TEST_P(EngineTest, TrueCellsAreValidInAnyOrder) {
  for (const uint32_t size : engine().info().cell_sizes) {
    const Cells a = CellsOf(Known::Seeded(1), size), zero = CellsOf(Known({}), size);
    Cells column(40, a.back());
    column[4] = zero.back();
    EXPECT_EQ(Letters(Verify(engine(), {{}, {a[9], a[2], a[9]}, column, {zero[0]}}, size)), "vvvv");
    EXPECT_EQ(Letters(Verify(engine(), {{a[0]}, {Shifted(a[0], Fr::One())}}, size)), "vi");
  }
  EXPECT_EQ(Letters(Verify(engine(), {})), "");
}

TEST_P(EngineTest, EachFalseBatchGetsItsOwnVerdict) {
  const Cells a = CellsOf(Known::Seeded(2)), b = CellsOf(Known::Seeded(3));
  Cell borrowed = a[2], wrong_proof = a[3];
  borrowed.commitment = b[0].commitment;
  wrong_proof.proof = a[4].proof;
  const Cell up = Shifted(a[5], Fr::One()), down = Shifted(a[5], -Fr::One());
  EXPECT_EQ(Letters(Verify(engine(), {{a[0], a[1], b[2]},
                                      {a[0], a[1], borrowed},
                                      {up, down},
                                      {up},
                                      {down},
                                      b,
                                      {wrong_proof}})),
            "viiiivi");
  EXPECT_EQ(Letters(Verify(engine(), {{up}, {down}})), "ii");
}

TEST_P(EngineTest, FindsTheLastCellOfABatchThatOutgrowsTheLimit) {
  const Cells a = CellsOf(Known::Seeded(4));
  Cells many;
  const size_t count = GetParam() == "cpu" ? 300 : engine().Limits(64).cells + 1;
  for (size_t i = 0; i < count; ++i) many.push_back(a[i % a.size()]);
  EXPECT_EQ(Letters(Verify(engine(), {many})), "v");
  many.back() = Shifted(many.back(), Fr::One());
  EXPECT_EQ(Letters(Verify(engine(), {{a[0]}, many})), "vi");
}

TEST_P(EngineTest, MalformedCellsAreNamedAndSpareTheOthers) {
  const Cells a = CellsOf(Known::Seeded(5));
  const std::string zeros(47, '\0'), tail = a[0].proof.substr(1);
  const auto with_flags = [&](int flags) {
    return char((a[0].proof[0] & 0x1f) | flags << 5) + tail;
  };
  const std::pair<std::string, std::string> bad_points[] = {
      {"\x80" + zeros.substr(1) + "\x01", "is not on the curve"},
      {"\x80" + zeros.substr(1) + "\x04", "is not in the subgroup"},
      {"\x9f" + tail, "has an x that is not below"},
      {'\0' + zeros, "is not a compressed point"},
      {with_flags(1), "is not a compressed point"},
      {with_flags(3), "is not a compressed point"},
      {with_flags(7), "is not a compressed point"}};
  std::vector<Cells> batches;
  std::vector<std::string> reasons;
  const auto add = [&](const std::string& reason) -> Cell& {
    reasons.push_back(reason);
    return batches.emplace_back(Cells{a[0], a[1], a[2]})[2];
  };
  for (const auto& [point, reason] : bad_points) {
    add("proof 2 " + reason).proof = point;
    add("commitment 2 " + reason).commitment = point;
  }
  add("element 63 of cell 2 is not below").elements = WithModulusAt(a[2].elements, 63);
  add("cell index 128 at position 2 is out of range").index = 128;
  add("the proofs have 96 bytes, expected 144").proof = "";
  batches.push_back({a[3]});
  const Engine::Verdicts verdicts = Verify(engine(), batches);
  ASSERT_EQ(Letters(verdicts), std::string(reasons.size(), 'm') + "v");
  for (size_t i = 0; i < reasons.size(); ++i)
    EXPECT_THAT((*verdicts)[i].reason, HasSubstr(reasons[i]));
}

TEST_P(EngineTest, TheFirstBadPointOfManyIsNamed) {
  const Cells a = CellsOf(Known::Seeded(4));
  const std::string start = "\x80" + std::string(46, '\0');
  Cells many;
  for (size_t i = 0; i < 700; ++i) many.push_back(a[i % a.size()]);
  many[300].proof = start + "\x04";
  for (const std::string& last : {a[0].proof, start + "\x01"}) {
    many.back().proof = last;
    const Engine::Verdicts verdicts = Verify(engine(), {many, {a[0]}});
    ASSERT_EQ(Letters(verdicts), "mv");
    EXPECT_THAT((*verdicts)[0].reason, HasSubstr("proof 300 is not in the subgroup"));
  }
}

TEST_P(EngineTest, OpeningsGetTheirOwnVerdictsEvenIfAllAreFalse) {
  const Known known = Known::Seeded(6);
  Random random(6);
  for (const size_t count : {1, 3, 40}) {
    std::vector<Opening> openings;
    for (size_t i = 0; i < count; ++i) openings.push_back(known.OpenAt(random.Scalar()));
    std::string expected(count, 'v');
    EXPECT_EQ(Letters(engine().VerifyOpenings(openings, Urgency::kNormal)), expected);
    openings.back().value = openings.back().point;
    expected.back() = 'i';
    EXPECT_EQ(Letters(engine().VerifyOpenings(openings, Urgency::kUrgent)), expected);
    for (Opening& opening : openings) opening.proof = known.commitment;
    openings.push_back({});
    EXPECT_EQ(Letters(engine().VerifyOpenings(openings, Urgency::kNormal)),
              std::string(count, 'i') + "m");
  }
}

TEST_P(EngineTest, BlobsGetTheirOwnVerdicts) {
  const Known a = Known::Seeded(7), zero({});
  const std::string proof = a.BlobProof(a.commitment);
  const std::vector<BlobClaim> claims = {
      {absl::Cord(a.blob), a.commitment, proof},
      {absl::Cord(zero.blob), zero.commitment, zero.commitment},
      {absl::Cord(zero.blob), a.commitment, proof},
      {absl::Cord(WithModulusAt(a.blob, 9)), a.commitment, proof},
      {absl::Cord(), a.commitment, proof},
      {absl::Cord(a.blob), a.commitment, ""}};
  EXPECT_EQ(Letters(engine().VerifyBlobs(claims, Urgency::kNormal)), "vvimmm");
}

}  // namespace
}  // namespace fk20::testing
