#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "kernels/ntt/roots.h"
#include "kernels/testing/random.h"
#include "tests/engine/fixture.h"

namespace fk20::testing {
namespace {

using ::testing::HasSubstr;

// Not EXPECT_EQ, which would print a quarter of a megabyte.
void ExpectEverything(const absl::StatusOr<ProveResult>& result, const Known& known,
                      uint32_t size) {
  ASSERT_TRUE(result.ok()) << result.status();
  EXPECT_EQ(result->commitment, known.commitment);
  EXPECT_TRUE(result->cells == known.cells) << "cell size " << size;
  EXPECT_TRUE(result->cell_proofs == known.Proofs(size)) << "cell size " << size;
  EXPECT_EQ(result->blob_proof, known.BlobProof(known.commitment));
}

Polynomial Monomial(size_t degree, const Fr& coefficient = Fr::One()) {
  Polynomial polynomial(degree, Fr::Zero());
  polynomial.push_back(coefficient);
  return polynomial;
}

ProveItem Partial(const Known& known, uint32_t size, std::vector<uint32_t> indices) {
  ProveItem item = {.cell_indices = std::move(indices), .outputs = {.cells = true}};
  for (const uint32_t index : item.cell_indices) {
    item.data.Append(
        known.cells.substr(index % CellsPerBlob(size) * BytesPerCell(size), BytesPerCell(size)));
  }
  return item;
}

std::vector<uint32_t> Range(uint32_t first, uint32_t count) {
  std::vector<uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

std::vector<uint32_t> SomeCells(Random& random, uint32_t size, uint32_t count) {
  std::vector<uint32_t> indices;
  std::ranges::sample(Range(0, CellsPerBlob(size)), std::back_inserter(indices), count,
                      random.engine());
  return indices;
}

TEST_P(EngineTest, EverySourceAndCellSizeMatchesTheDefinition) {
  Random random(1);
  for (const uint32_t size : engine().info().cell_sizes) {
    const Known known = Known::Seeded(size);
    ExpectEverything(Prove({known.Item(kEverything)}, Source::kBlob, size)[0], known, size);
    const ProveItem row = {.data = absl::Cord(ElementBytes(known.polynomial)),
                           .outputs = kEverything};
    ExpectEverything(Prove({row}, Source::kCoefficients, size)[0], known, size);
    ProveItem half = Partial(known, size, SomeCells(random, size, CellsPerBlob(size) / 2));
    half.outputs = kEverything;
    ExpectEverything(Prove({half}, Source::kCells, size)[0], known, size);
  }
}

TEST_P(EngineTest, DegenerateBlobsAreExactAndHarmNoNeighbour) {
  std::vector<Fr> padded(kElementsPerBlob, Fr::Zero());
  std::ranges::copy(Random(2).Scalars(5), padded.begin());
  const Fr lambda = Unit::Lambda().ToScalar(), all_plus = Fr::Reduce({~0U, ~0U, ~0U, ~0U});
  const std::vector<Known> blobs = {Known({}), Known::Seeded(2), Known({-Fr::One()}),
                                    Known(Monomial(63)), Known(Monomial(4095, lambda)),
                                    Known(InverseFft(padded)),
                                    Known(Polynomial(kElementsPerBlob, Fr::One())),
                                    // Its scalars have the digit +1 in every place.
                                    Known(Monomial(64, (all_plus + all_plus * lambda).Times<2>()))};
  std::vector<ProveItem> items;
  for (const Known& known : blobs) items.push_back(known.Item(kEverything));
  const auto results = Prove(items);
  for (size_t i = 0; i < blobs.size(); ++i) ExpectEverything(results[i], blobs[i], 64);

  std::string infinities;
  for (int i = 0; i < 128; ++i) infinities += '\xc0' + std::string(47, '\0');
  for (const size_t i : {0, 2}) EXPECT_TRUE(Prove({items[i]})[0]->cell_proofs == infinities);
}

// With these secrets the bases are equal, opposite or infinite, and so are the terms of every sum.
TEST_P(EngineTest, EqualAndOppositePointsMeetInsideTheSums) {
  for (const Fr& secret : {Fr::One(), -Fr::One()}) {
    const auto own = NewEngine(GetParam(), SetupWithSecret(secret), {.table_mib = 12}).value();
    const Known ones(Polynomial(kElementsPerBlob, Fr::One()), secret);
    const std::vector items = {ones.Item(kEverything)};
    ExpectEverything(own->Prove(items, Source::kBlob, 64, Urgency::kNormal).value()[0], ones, 64);
  }
}

TEST_P(EngineTest, EveryBatchSizeGivesTheSameBytes) {
  const std::vector<Known> blobs = {Known::Seeded(3), Known::Seeded(4), Known::Seeded(5)};
  for (const uint32_t size : engine().info().cell_sizes) {
    const bool plain_cpu = !OnGpu() && GetParam() != "cpu_as_gpu";
    if (plain_cpu && size != 64) continue;
    std::vector<std::string> proofs;
    for (const Known& known : blobs) proofs.push_back(known.Proofs(size));
    const size_t limit = engine().Limits(size).blobs;
    std::vector<ProveItem> items, alone;
    for (size_t count = 1; count <= (plain_cpu ? 5 : limit + 2); ++count) {
      items.push_back(blobs[(count - 1) % 3].Item(kProofs));
      alone.push_back(blobs[(count - 1) % 3].Item({.commitment = true}));
      const auto results = Prove(items, Source::kBlob, size);
      const auto commitments = Prove(alone, Source::kBlob, size);
      for (size_t i = 0; i < count; ++i) {
        ASSERT_TRUE(results[i]->cell_proofs == proofs[i % 3]) << i << " of " << count;
        ASSERT_EQ(results[i]->commitment, blobs[i % 3].commitment) << i << " of " << count;
        ASSERT_EQ(commitments[i]->commitment, blobs[i % 3].commitment) << i << " of " << count;
      }
    }
  }
}

TEST_P(EngineTest, AFullBatchIsExact) {
  const Known known = Known::Seeded(6);
  const auto results = Prove(std::vector(engine().Limits(64).blobs, known.Item(kEverything)));
  ExpectEverything(results.front(), known, 64);
  ExpectEverything(results.back(), known, 64);
}

TEST_P(EngineTest, AFullBatchWithoutCommitmentsIsExact) {
  const Known first = Known::Seeded(6), last = Known::Seeded(7);
  std::vector items(std::max<size_t>(engine().Limits(64).blobs, 2),
                    first.Item({.cell_proofs = true}));
  items.back() = last.Item({.cell_proofs = true});
  const auto results = Prove(items);
  EXPECT_TRUE(results.front()->cell_proofs == first.Proofs(64));
  EXPECT_TRUE(results.back()->cell_proofs == last.Proofs(64));
}

TEST_P(EngineTest, ACallOfMoreBatchesThanLanesIsExact) {
  const Known known[] = {Known::Seeded(6), Known::Seeded(7), Known::Seeded(8)};
  const size_t count = (engine().info().concurrency + 1) * engine().Limits(64).blobs + 1;
  std::vector<ProveItem> items;
  items.reserve(count);
  while (items.size() < count) items.push_back(known[items.size() % 3].Item({.blob_proof = true}));
  const auto results = Prove(items);
  for (size_t first = 0; first < 3; ++first) {
    const std::string proof = known[first].BlobProof(known[first].commitment);
    for (size_t i = first; i < count; i += 3) EXPECT_EQ(results[i].value().blob_proof, proof) << i;
  }
}

TEST_P(EngineTest, EveryTableSizeGivesTheSameBytes) {
  const size_t most_mib = GetParam() == "cuda" ? 49152 : OnGpu() ? 1536 : 12;
  const Known known = Known::Seeded(6);
  for (size_t mib = 6; mib <= most_mib; mib *= 2) {
    const auto own = NewEngine(GetParam(), TestSetup(), {.table_mib = mib}).value();
    EXPECT_LE(own->info().table_bytes, mib << 20);
    const std::vector lone = {known.Item(kEverything)};
    ExpectEverything(own->Prove(lone, Source::kBlob, 64, Urgency::kNormal).value()[0], known, 64);
    const std::vector items(OnGpu() ? 40 : 2, known.Item(kEverything));
    ExpectEverything(own->Prove(items, Source::kBlob, 64, Urgency::kNormal).value().back(), known,
                     64);
  }
}

TEST_P(EngineTest, ConcurrentCallsKeepTheirOwnResults) {
  std::vector<std::jthread> callers;
  Engine& shared = engine();
  for (int i = 0; i < 5; ++i) {
    callers.emplace_back([&shared, i, rounds = OnGpu() ? 5 : 1] {
      const Known known = Known::Seeded(10 + i);
      const std::vector items = {known.Item(kEverything)};
      const Urgency urgency = i == 0 ? Urgency::kUrgent : Urgency::kNormal;
      for (int round = 0; round < rounds; ++round) {
        ExpectEverything(shared.Prove(items, Source::kBlob, 64, urgency).value()[0], known, 64);
      }
    });
  }
}

TEST_P(EngineTest, ABadItemIsNamedAndHarmsNoOther) {
  const Known known = Known::Seeded(7);
  std::vector<ProveItem> items(5, known.Item({.commitment = true}));
  items[0].data = WithModulusAt(known.blob, 4095);
  items[1].data = known.blob.substr(1);
  items[3].data = known.blob.substr(0, 64) + std::string(kBytesPerBlob - 64, '\xff');
  items[4].challenge_commitment = std::string(48, '\0');
  for (const Source source : {Source::kBlob, Source::kCoefficients}) {
    const auto results = Prove(items, source);
    EXPECT_EQ(results[0].status().message(), "element 4095 is not below the modulus");
    EXPECT_EQ(results[1].status().message(), "the blob has 131071 bytes, expected 131072");
    EXPECT_EQ(results[2].value().commitment == known.commitment, source == Source::kBlob);
    EXPECT_EQ(results[3].status().message(), "element 2 is not below the modulus");
    EXPECT_THAT(results[4].status().message(), HasSubstr("the commitment is not a compressed"));
  }
  EXPECT_TRUE(Prove({}).empty());
  EXPECT_TRUE(
      absl::IsInvalidArgument(engine().Prove(items, Source::kBlob, 8, Urgency::kNormal).status()));
}

TEST_P(EngineTest, EachItemGetsOnlyWhatItAsksFor) {
  const Known known = Known::Seeded(8), other = Known::Seeded(9);
  std::vector items = {known.Item({.cells = true}), known.Item({.blob_proof = true})};
  items[1].challenge_commitment = other.commitment;
  const auto results = Prove(items);
  EXPECT_TRUE(results[0]->cells == known.cells);
  EXPECT_EQ(results[0]->commitment + results[0]->cell_proofs + results[0]->blob_proof, "");
  EXPECT_EQ(results[1]->blob_proof, known.BlobProof(other.commitment));
  EXPECT_EQ(results[1]->commitment + results[1]->cell_proofs + results[1]->cells, "");
}

TEST_P(EngineTest, OpensInsideAndOutsideTheDomain) {
  const Known known = Known::Seeded(15);
  const std::vector<Fr> points = {Fr::Zero(), Fr::One(), Roots()[4095], Roots()[4096], Secret()};
  std::vector<OpenItem> items;
  for (const Fr& z : points) items.push_back({absl::Cord(known.blob), z.ToBytes().bytes()});
  items.push_back({absl::Cord(known.blob), Fr::Bytes(Fr::Modulus()).bytes()});
  const auto results = engine().Open(items, Urgency::kNormal).value();
  for (size_t i = 0; i < points.size(); ++i) {
    const Opening expected = known.OpenAt(points[i]);
    EXPECT_EQ(
        std::tie(results[i]->commitment, results[i]->point, results[i]->value, results[i]->proof),
        std::tie(expected.commitment, expected.point, expected.value, expected.proof));
  }
  EXPECT_EQ(results.back().status().message(), "the point is not below the modulus");
}

TEST_P(EngineTest, RecoversBlobsThatLackDifferentCells) {
  Random random(16);
  for (const uint32_t size : engine().info().cell_sizes) {
    const uint32_t k = CellsPerBlob(size) / 2;
    std::vector<Known> blobs;
    std::vector<ProveItem> items;
    for (const auto& indices :
         {Range(0, k), Range(k, k), Range(0, 2 * k), Range(k, k), SomeCells(random, size, k + 1),
          SomeCells(random, size, 2 * k - 1)}) {
      items.push_back(
          Partial(blobs.emplace_back(Known::Seeded(random.Below(1000))), size, indices));
    }
    const auto results = Prove(items, Source::kCells, size);
    for (size_t i = 0; i < items.size(); ++i) {
      EXPECT_TRUE(results[i].value().cells == blobs[i].cells) << i << " at cell size " << size;
    }
  }
}

TEST_P(EngineTest, RecoveryRefusesBadCells) {
  const Known known = Known::Seeded(17);
  Known corrupt = known, overflowing = known;
  corrupt.cells[40 * BytesPerCell(64) + 31] ^= 1;
  overflowing.cells = WithModulusAt(known.cells, 70 * 64 + 3);
  std::vector<uint32_t> unsorted = Range(0, 64), repeated = unsorted;
  std::swap(unsorted[8], unsorted[9]);
  repeated[9] = 8;
  std::vector<ProveItem> items = {
      Partial(known, 64, unsorted),       Partial(known, 64, repeated),
      Partial(known, 64, Range(65, 64)),  Partial(known, 64, Range(0, 63)),
      Partial(corrupt, 64, Range(3, 65)), Partial(overflowing, 64, Range(10, 64)),
      Partial(corrupt, 64, Range(3, 64)), Partial(known, 64, Range(3, 64))};
  items[6].expected_commitment = items[7].expected_commitment = known.commitment;
  const auto results = Prove(items, Source::kCells);
  const char* const messages[] = {"unsorted: 8 at position 9",
                                  "8 is repeated at position 9",
                                  "128 at position 63 is out of range",
                                  "too few",
                                  "inconsistent",
                                  "element 3 of cell 70 is not below the modulus",
                                  "does not match the given commitment"};
  for (size_t i = 0; i < std::size(messages); ++i) {
    EXPECT_THAT(results[i].status().message(), HasSubstr(messages[i]));
  }
  EXPECT_TRUE(results[7].value().cells == known.cells);
}

}  // namespace
}  // namespace fk20::testing
