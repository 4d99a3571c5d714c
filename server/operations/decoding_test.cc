// Mutates valid requests, and compares the operations' decoders with protobuf's generated parser.
// What they accept, it must accept too, with no unknown field and the same contents. And however a
// message is spelt, they must make the same of it. FK20_FUZZ_ROUNDS makes the run longer.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <string>

#include "absl/hash/hash.h"
#include "absl/log/absl_check.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "fk20/v1/kzg_service.pb.h"
#include "google/protobuf/text_format.h"
#include "server/operations/envelopes.h"

namespace fk20 {
namespace {

using google::protobuf::Message;

const Rules kRules{
    {.max_blobs_per_request = 4, .max_cells_per_request = 6, .max_openings_per_request = 3},
    {64, 16}};

std::string Text(const auto&... parts) {
  return absl::StrJoin(std::tuple(parts...), "|", absl::StreamFormatter()) + ";";
}
std::string List(const auto& numbers) { return absl::StrJoin(numbers, ","); }

// Writes down what it is asked to do. Each of its cell proofs is filled with the cell's index.
class Recorder final : public Engine {
 public:
  const EngineInfo& info() const override { return info_; }
  BatchLimits Limits(uint32_t) const override { return {}; }

  Results<ProveResult> Prove(std::span<const ProveItem> items, Source source, uint32_t cell_size,
                             Urgency) override {
    for (const ProveItem& item : items) {
      const auto [commitment, cell_proofs, cells, blob_proof] = item.outputs;
      notes += Text(item.data, List(item.cell_indices), item.expected_commitment.value_or(""),
                    item.challenge_commitment.value_or("none"));
      notes +=
          Text(static_cast<int>(source), cell_size, commitment, cell_proofs, cells, blob_proof);
    }
    ProveResult result{.cells = std::string(2 * kBytesPerBlob, '\0')};
    for (uint32_t i = 0; i < CellsPerBlob(cell_size); ++i)
      result.cell_proofs.append(kBytesPerPoint, static_cast<char>(i));
    return std::vector<absl::StatusOr<ProveResult>>(items.size(), result);
  }

  Results<Opening> Open(std::span<const OpenItem> items, Urgency) override {
    for (const OpenItem& item : items) notes += Text(item.blob, item.point);
    return std::vector<absl::StatusOr<Opening>>(items.size(), Opening());
  }

  Verdicts VerifyCells(std::span<const CellBatch> batches, uint32_t cell_size, Urgency) override {
    for (const CellBatch& b : batches)
      notes += Text(b.commitments, List(b.cell_indices), b.cells, b.proofs, cell_size);
    return std::vector<Verdict>(batches.size());
  }

  Verdicts VerifyBlobs(std::span<const BlobClaim> claims, Urgency) override {
    for (const BlobClaim& claim : claims) notes += Text(claim.blob, claim.commitment, claim.proof);
    return std::vector<Verdict>(claims.size());
  }

  Verdicts VerifyOpenings(std::span<const Opening> openings, Urgency) override {
    for (const Opening& o : openings) notes += Text(o.commitment, o.point, o.value, o.proof);
    return std::vector<Verdict>(openings.size());
  }

  std::string notes;

 private:
  EngineInfo info_;
};

// All that can be seen of a request: what it asks of an engine, and its answers.
absl::StatusOr<std::string> Meaning(std::string_view rpc, const absl::Cord& message) {
  static const std::unique_ptr<Referee> referee = NewReferee();
  const auto operation = std::ranges::find(Operations(), rpc, &Operation::rpc);
  auto [id, decoded] =
      operation == Operations().end()
          ? DecodeStreamJob(message, kRules)
          : StreamJobRequest{0, (*operation)->Decode(message, kRules, CallKind::kUnary)};
  if (!decoded.ok()) return decoded.status();
  Request& request = **decoded;
  Recorder engine;
  const std::unique_ptr<Work> work = request.NewWork();
  work->Take(request, 0, request.size());
  ABSL_CHECK_OK(work->Run({engine, *referee, Urgency::kNormal}));
  for (size_t i = 0; i < work->size(); ++i)
    engine.notes += Text(absl::HashOf(*work->Encode(i, request)));
  return Text(id, Name(request.priority)) + engine.notes;
}

struct Seed {
  std::string rpc, text;
  std::string meaning;  // Its start.

  std::unique_ptr<Message> NewMessage() const {
    const auto* type = v1::Options::descriptor()->file()->FindMessageTypeByName(rpc + "Request");
    return std::unique_ptr<Message>(
        google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
  }

  std::string Bytes() const {
    const std::unique_ptr<Message> message = NewMessage();
    ABSL_CHECK(google::protobuf::TextFormat::ParseFromString(text, message.get()));
    return message->SerializeAsString();
  }
};

std::vector<Seed> Seeds() {
  const std::string options =
      "options { outputs: [1, 2] cell_indices: [200, 0] field_elements_per_cell: 16 priority: 2 }";
  const std::string recover =
      "blobs { cell_indices: [1, 300] cells: 'ab' commitment: 'c' } blobs {} ";
  const std::string blob(kBytesPerBlob, 'b'), one_blob = "blobs: '" + blob + "' ";
  return {
      {"Prove", one_blob + options, "0|bulk;" + blob + "|||none;0|16|1|1|0|0;"},
      {"Open", one_blob + "points: 'z' priority: 1", "0|urgent;" + blob + "|z;"},
      {"Recover", recover + options, "0|bulk;ab|1,300|c|none;2|16|1|1|0|0;|||none;"},
      {"Stream",
       "id: 300 prove { blobs: ['ab', ''] commitments: ['c', 'd'] basis: 1 " + options + "}",
       "300|bulk;ab|||c;1|16|1|1|0|0;|||d;"},
      {"Stream", "id: 1 recover {" + recover + "}", "1|normal;ab|1,300|c|none;2|64|0|1|1|0;"},
      {"VerifyCells",
       "batches { commitments: 'c' cell_indices: [5, 4, 999] cells: 'ab' proofs: 'p' } batches {} "
       "field_elements_per_cell: 16 priority: 1",
       "0|urgent;c|5,4,999|ab|p|16;||||16;"},
      {"VerifyCellProofs",
       "blobs: 'a' commitments: 'c' cell_proofs: 'p' field_elements_per_cell: 16",
       "0|normal;a|||none;0|16|0|0|1|0;"},
      {"VerifyBlobs", "blobs: ['a', 'b'] commitments: ['c', ''] proofs: ['p', 'q']",
       "0|normal;a|c|p;b||q;"},
      {"VerifyOpenings",
       "openings { commitment: 'c' point: 'z' value: 'y' proof: 'p' } openings {} priority: 2",
       "0|bulk;c|z|y|p;|||;"},
  };
}

void Mutate(std::string& bytes, std::mt19937_64& random) {
  // Near either end, where the structure of a message with a whole blob is.
  const size_t offset = random() % (std::min<size_t>(bytes.size(), 64) + 1);
  const size_t at = random() % 2 == 0 ? offset : bytes.size() - offset;
  const size_t length = 1 + random() % 12;
  switch (random() % 8) {
    case 0:
      bytes.replace(at, 1, 1, static_cast<char>(random()));
      break;
    case 1:
      bytes.replace(at, 1, 1, static_cast<char>(random() % 48));
      break;
    case 2:
      bytes.insert(at, {static_cast<char>(random() % 48), static_cast<char>(random() % 3)});
      break;
    case 3:
      bytes.insert(at, length, random() % 2 == 0 ? '\xff' : '\x80');
      break;
    case 4:
      bytes.erase(at, length);
      break;
    case 5:
      bytes.insert(at, bytes.substr(at, length));
      break;
    case 6:
      bytes.resize(at);
      break;
    default:
      bytes += bytes;
      break;  // Protobuf merges the copies.
  }
}

// In pieces, as a socket delivers it.
absl::Cord Fragment(std::string_view bytes, std::mt19937_64& random) {
  absl::Cord cord;
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, 1 + random() % bytes.size());
    cord.Append(absl::MakeCordFromExternal(piece, [] {}));
    bytes.remove_prefix(piece.size());
  }
  return cord;
}

bool ParsesCleanly(const std::string& bytes, Message& message) {
  if (!message.ParseFromString(bytes)) return false;
  const size_t size = message.ByteSizeLong();
  message.DiscardUnknownFields();
  return message.ByteSizeLong() == size;
}

TEST(DecodingTest, EveryFieldOfEveryOperationArrivesInItsPlace) {
  for (const Operation* operation : Operations()) {
    EXPECT_GT(std::ranges::count(Seeds(), operation->rpc, &Seed::rpc), 0) << operation->rpc;
  }
  for (const Seed& seed : Seeds()) {
    EXPECT_TRUE(Meaning(seed.rpc, absl::Cord(seed.Bytes())).value().starts_with(seed.meaning))
        << seed.rpc;
  }
}

TEST(DecodingTest, AMutatedRequestMeansWhatProtobufSaysItMeans) {
  const char* asked = std::getenv("FK20_FUZZ_ROUNDS");
  const size_t rounds = asked ? std::stoul(asked) : 9000;
  std::mt19937_64 random(1);
  size_t accepted = 0;
  const std::vector<Seed> seeds = Seeds();
  for (const Seed& seed : seeds) {
    const std::string original = seed.Bytes();
    for (size_t round = 0; round < rounds / seeds.size(); ++round) {
      std::string bytes = original;
      for (uint64_t n = 1 + random() % 3; n > 0; --n) Mutate(bytes, random);
      SCOPED_TRACE(absl::StrCat(seed.rpc, " ", absl::BytesToHexString(bytes.substr(0, 256))));
      const absl::StatusOr<std::string> ours = Meaning(seed.rpc, Fragment(bytes, random));
      ASSERT_TRUE(ours.ok() || absl::IsInvalidArgument(ours.status()));
      accepted += ours.ok();
      const std::unique_ptr<Message> theirs = seed.NewMessage();
      if (!ParsesCleanly(bytes, *theirs)) {
        ASSERT_FALSE(ours.ok());
        continue;
      }
      // Protobuf would cut such a number short, and drop all but the last job.
      const auto says = [&](std::string_view words) {
        return absl::StrContains(ours.status().message(), words);
      };
      if (says("holds the number") || says("more than one job")) continue;
      ASSERT_TRUE(ours.value_or("") == Meaning(seed.rpc, theirs->SerializeAsCord()).value_or(""))
          << ours.status();
    }
  }
  EXPECT_GT(accepted, rounds / 50);
}

}  // namespace
}  // namespace fk20
