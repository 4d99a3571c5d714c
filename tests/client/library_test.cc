// The parts of the library that the fk20 command does not reach.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "absl/log/absl_check.h"
#include "client/cells.h"
#include "client/errors.h"
#include "client/fallback.h"
#include "client/local.h"
#include "client/remote.h"
#include "client/verification.h"
#include "kernels/hash.h"

namespace fk20::client {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Ne;
using ::testing::StartsWith;
using Kind = Verdict::Kind;

// The fake engine's commitment to Blob(number), and each of its proofs.
std::string Tag(int number) {
  return std::string(kBytesPerPoint - 1, '\0') + static_cast<char>(number);
}
absl::Cord Blob(int number) {
  return absl::Cord(Tag(number).append(kBytesPerBlob - kBytesPerPoint, '\0'));
}

std::vector<Kind> Kinds(const Client::Result<Verdict>& reply) {
  std::vector<Kind> kinds;
  for (const Verdict& verdict : reply.value().results) kinds.push_back(verdict.kind);
  return kinds;
}

// A server on the fake engine, with limits so low that every call must be split.
class RemoteTest : public ::testing::Test {
 protected:
  RemoteTest()
      : server_(popen("echo $$; exec tests/service/fake_fk20d --listen=127.0.0.1:0 "
                      "--max_blobs_per_request=3 --max_cells_per_request=5 "
                      "--max_openings_per_request=2 --self_check=off",
                      "r")) {
    char address[64];
    ABSL_CHECK_EQ(fscanf(server_, "%d fk20d ready on %63s", &pid_, address), 2);
    target_ = address;
  }

  ~RemoteTest() override {
    kill(pid_, SIGKILL);
    pclose(server_);
  }

  Client client() const { return Connect({.target = target_}).value(); }

  FILE* const server_;
  pid_t pid_ = 0;
  std::string target_;
};

TEST_F(RemoteTest, ThreadsShareAClientAndEachGetsItsOwnResults) {
  const Client shared = client();
  std::vector<std::jthread> threads;
  for (int count = 0; count < 12; ++count) {
    threads.emplace_back([&shared, count] {
      std::vector<absl::Cord> blobs;
      for (int i = 0; i < count; ++i) blobs.push_back(Blob(10 * count + i));
      const Reply<BlobResult> reply = shared.Prove(blobs).value();
      ASSERT_EQ(reply.results.size(), count);
      for (int i = 0; i < count; ++i) EXPECT_EQ(reply.results[i].commitment, Tag(10 * count + i));
    });
  }
}

TEST_F(RemoteTest, SplitCallsKeepTheirOrderAndNameTheRightBlob) {
  std::vector<absl::Cord> blobs;
  std::vector<OpenItem> items;
  std::vector<BlobClaim> claims;
  for (int i = 0; i < 7; ++i) {
    items.push_back({blobs.emplace_back(Blob(i)), std::string(kBytesPerElement, '\0')});
    claims.push_back({Blob(i), Tag(i), Tag(i == 5 ? 0 : i)});
  }
  std::vector<Kind> expected(7, Kind::kValid);
  expected[5] = Kind::kInvalid;
  EXPECT_EQ(Kinds(client().VerifyBlobs(claims)), expected);

  std::vector<Opening> openings = client().Open(items).value().results;
  EXPECT_EQ(openings.at(6).commitment, Tag(6));
  openings[5].proof = Tag(0);
  EXPECT_EQ(Kinds(client().VerifyOpenings(openings)), expected);

  blobs[4] = items[4].blob = std::string(kBytesPerBlob, '\xff');
  EXPECT_THAT(client().Open(items).status().message(), StartsWith("blob 4: "));
  EXPECT_THAT(client().Prove(blobs).status().message(), StartsWith("blob 4: "));
}

TEST_F(RemoteTest, ACallThatIsSpreadOverConnectionsKeepsItsOrderAndNamesTheRightBlob) {
  std::vector<absl::Cord> blobs;
  for (int i = 0; i < 100; ++i) blobs.push_back(Blob(i));
  const Reply<BlobResult> reply = client().Prove(blobs).value();
  ASSERT_EQ(reply.results.size(), blobs.size());
  for (int i = 0; i < 100; ++i) EXPECT_EQ(reply.results[i].commitment, Tag(i));

  blobs[77] = std::string(kBytesPerBlob, '\xff');
  const absl::Status refusal = client().Prove(blobs).status();
  EXPECT_THAT(refusal.message(), StartsWith("blob 77: "));
  EXPECT_EQ(ParseBlobError(refusal).value_or(BlobError()).index, 77);
}

TEST(ErrorsTest, TheDetailNamesTheBlobAndTheTextDoesForRelease010) {
  const absl::Status text = absl::InvalidArgumentError("blob 3: too short");
  EXPECT_EQ(ParseBlobError(text).value_or(BlobError()).index, 3);
  absl::Status reworded = absl::InvalidArgumentError("a proxy's words");
  BlameBlob(5, text).ForEachPayload(
      [&](std::string_view type, const absl::Cord& detail) { reworded.SetPayload(type, detail); });
  EXPECT_EQ(ShiftBlame(10, reworded).message(), "blob 15: too short");
}

TEST_F(RemoteTest, ACellBatchOverTheLimitStillGetsOneVerdict) {
  const BlobResult result =
      client()
          .Prove({{Blob(1)}}, {.outputs = {.cell_proofs = true, .cells = true}})
          .value()
          .results[0];
  const auto batch = [&](const std::string& proofs) {
    return CellsOfOneBlob(Tag(1), IndicesOrAll({}, kDefaultCellSize), result.cells, proofs);
  };
  const std::string all_but_last = result.cell_proofs.substr(kBytesPerPoint);
  const std::vector<CellBatch> batches = {batch(result.cell_proofs), batch(all_but_last + Tag(2)),
                                          CellBatch(), batch(all_but_last)};
  EXPECT_THAT(Kinds(client().VerifyCells(batches)),
              ElementsAre(Kind::kValid, Kind::kInvalid, Kind::kValid, Ne(Kind::kValid)));
}

TEST_F(RemoteTest, AnotherSetupIsAnErrorThatTheFallbackDoesNotHide) {
  const Client expects_other =
      Connect({.target = target_, .setup_digest = std::string(64, '1')}).value();
  const absl::Status status = WithFallback(expects_other, client()).Prove({{Blob(1)}}).status();
  EXPECT_TRUE(absl::IsFailedPrecondition(status)) << status;
}

TEST_F(RemoteTest, EveryCallFallsBackAndSaysWhy) {
  const Client absent = Connect({.target = "unix:absent.sock", .max_attempts = 1}).value();
  const Client guarded = WithFallback(absent, client());
  EXPECT_TRUE(absl::IsUnavailable(guarded.Prove({}).value().fallback_cause));
  EXPECT_TRUE(absl::IsUnavailable(guarded.Recover({}).value().fallback_cause));
  EXPECT_TRUE(absl::IsUnavailable(guarded.Open({}).value().fallback_cause));
  EXPECT_TRUE(absl::IsUnavailable(guarded.VerifyCells({}).value().fallback_cause));
  EXPECT_TRUE(absl::IsUnavailable(guarded.VerifyBlobs({}).value().fallback_cause));
  EXPECT_TRUE(absl::IsUnavailable(guarded.VerifyOpenings({}).value().fallback_cause));
  EXPECT_TRUE(absl::IsUnavailable(guarded.CheckHealth()));
}

TEST(VerificationTest, EveryOutputIsCheckedWhateverElseWasAskedFor) {
  const Client local = StartLocal({.engine = {.table_mib = 32}}).value();
  const Outputs all = {.commitment = true, .cell_proofs = true, .cells = true, .blob_proof = true};
  const std::vector<absl::Cord> blobs = {Blob(1), Blob(2)};
  const CallOptions everything{.outputs = all, .cell_indices = {99, 0}};
  const Reply<BlobResult> reply = local.Prove(blobs, everything).value();
  EXPECT_EQ(reply.origin, Origin::kLocal);
  EXPECT_TRUE(WithVerification(local, local).Prove(blobs, everything).value().results ==
              reply.results);

  // The other blob's outputs are well formed, and wrong.
  const auto check = [&](Outputs outputs, std::string BlobResult::* swapped) {
    BlobResult result = reply.results[0];
    result.*swapped = reply.results[1].*swapped;
    if (swapped == &BlobResult::commitment)
      result.versioned_hash = VersionedHash(result.commitment);
    const ProveItem item{.data = blobs[0], .outputs = outputs};
    return CheckResults(local, {&item, 1}, Source::kBlob,
                        {.outputs = outputs, .cell_indices = everything.cell_indices},
                        {&result, 1});
  };
  for (const auto field : {&BlobResult::commitment, &BlobResult::versioned_hash,
                           &BlobResult::cell_proofs, &BlobResult::cells, &BlobResult::blob_proof}) {
    EXPECT_TRUE(absl::IsDataLoss(check(all, field)));
  }
  EXPECT_THAT(check({.commitment = true}, &BlobResult::commitment).message(),
              HasSubstr("commitment"));
}

}  // namespace
}  // namespace fk20::client
