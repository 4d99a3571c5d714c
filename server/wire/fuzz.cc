// usage: fuzz ROUNDS SEED
//
// Mutates valid requests, and compares RequestParser with protobuf's generated parser: what ours
// accepts, theirs must accept too, with the same contents, no unknown field, and within the limits.
// Run it under ASan.
#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "fk20/v1/kzg_service.pb.h"
#include "google/protobuf/text_format.h"
#include "server/wire/reply.h"
#include "server/wire/request.h"

namespace fk20 {
namespace {

constexpr Limits kLimits{
    .max_blobs_per_request = 4, .max_cells_per_request = 6, .max_openings_per_request = 3};

struct Input {
  Method method;
  std::string bytes;
};

template <typename Message>
Input Seed(Method method, const std::string& text) {
  Message message;
  ABSL_CHECK(google::protobuf::TextFormat::ParseFromString(text, &message));
  return {method, message.SerializeAsString()};
}

std::vector<Input> Seeds() {
  const std::string options =
      "options { outputs: [1, 3] cell_indices: [200, 0] field_elements_per_cell: 16 priority: 2 }";
  const std::string prove = "blobs: ['ab', ''] commitments: ['c', 'd'] basis: 1 " + options;
  const std::string recover =
      "blobs { cell_indices: [1, 300] cells: 'ab' commitment: 'c' } blobs {} ";
  const std::string blob = "blobs: '" + std::string(kBytesPerBlob, 'b') + "' ";
  return {
      {Method::kGetInfo, ""},
      Seed<v1::ProveRequest>(Method::kProve, blob + options),
      Seed<v1::OpenRequest>(Method::kOpen, blob + "points: 'z' priority: 1"),
      Seed<v1::RecoverRequest>(Method::kRecover, recover + options),
      Seed<v1::StreamRequest>(Method::kStream, "id: 300 prove {" + prove + "}"),
      Seed<v1::StreamRequest>(Method::kStream, "id: 1 recover {" + recover + "}"),
      Seed<v1::VerifyCellsRequest>(
          Method::kVerifyCells,
          "batches { commitments: 'c' cell_indices: [5, 4, 999] cells: 'ab' proofs: 'p' } "
          "batches {} field_elements_per_cell: 64 priority: 1"),
      Seed<v1::VerifyBlobsRequest>(Method::kVerifyBlobs,
                                   "blobs: ['a', 'b'] commitments: ['c', ''] proofs: ['p', 'q']"),
      Seed<v1::VerifyOpeningsRequest>(
          Method::kVerifyOpenings,
          "openings { commitment: 'c' point: 'z' value: 'y' proof: 'p' } openings {} priority: 2"),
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

template <typename Message>
bool ParsesCleanly(const std::string& bytes, Message& message) {
  if (!message.ParseFromString(bytes)) return false;
  const size_t size = message.ByteSizeLong();
  message.DiscardUnknownFields();
  return message.ByteSizeLong() == size;
}

bool Same(Priority ours, int theirs) {
  return std::array{v1::PRIORITY_URGENT, v1::PRIORITY_UNSPECIFIED, v1::PRIORITY_BULK}[Rank(ours)] ==
         theirs;
}

bool SameCellSize(const Request& ours, uint32_t theirs) {
  return ours.cell_size == (theirs == 0 ? kDefaultCellSize : theirs);
}

bool Same(const Request& ours, const v1::Options& theirs) {
  const auto has = [&](v1::Output output) {
    return std::ranges::count(theirs.outputs(), output) > 0;
  };
  const Outputs outputs{has(v1::OUTPUT_COMMITMENT), has(v1::OUTPUT_CELL_PROOFS),
                        has(v1::OUTPUT_CELLS), has(v1::OUTPUT_BLOB_PROOF)};
  return (theirs.outputs().empty() || ours.outputs == outputs) &&
         std::ranges::equal(ours.cell_indices, theirs.cell_indices()) &&
         SameCellSize(ours, theirs.field_elements_per_cell()) &&
         Same(ours.priority, theirs.priority());
}

template <typename Item>
bool SameItems(const Request& ours, int count, size_t limit, const auto& same) {
  const auto& items = std::get<std::vector<Item>>(ours.items);
  if (std::ssize(items) != count || items.size() > limit) return false;
  for (int i = 0; i < count; ++i) {
    if (!same(items[i], i)) return false;
  }
  return true;
}

bool Same(const Request& ours, const v1::GetInfoRequest&) { return ours.size() == 0; }

bool Same(const Request& ours, const v1::ProveRequest& theirs) {
  const auto same = [&](const ProveItem& item, int i) {
    return item.data == theirs.blobs(i) &&
           (theirs.commitments().empty() ? !item.challenge_commitment.has_value()
                                         : item.challenge_commitment == theirs.commitments(i));
  };
  return Same(ours, theirs.options()) && static_cast<int>(ours.source) == theirs.basis() &&
         SameItems<ProveItem>(ours, theirs.blobs_size(), kLimits.max_blobs_per_request, same);
}

bool Same(const Request& ours, const v1::RecoverRequest& theirs) {
  const auto same = [&](const ProveItem& item, int i) {
    const v1::PartialBlob& blob = theirs.blobs(i);
    return item.data == blob.cells() &&
           std::ranges::equal(item.cell_indices, blob.cell_indices()) &&
           item.expected_commitment.value_or("") == blob.commitment();
  };
  return Same(ours, theirs.options()) &&
         SameItems<ProveItem>(ours, theirs.blobs_size(), kLimits.max_blobs_per_request, same);
}

bool Same(const Request& ours, const v1::StreamRequest& theirs) {
  return theirs.has_prove() ? Same(ours, theirs.prove()) : Same(ours, theirs.recover());
}

bool Same(const Request& ours, const v1::OpenRequest& theirs) {
  const auto same = [&](const OpenItem& item, int i) {
    return item.blob == theirs.blobs(i) && item.point == theirs.points(i);
  };
  return Same(ours.priority, theirs.priority()) &&
         SameItems<OpenItem>(ours, theirs.blobs_size(), kLimits.max_blobs_per_request, same);
}

bool Same(const Request& ours, const v1::VerifyCellsRequest& theirs) {
  size_t cells = 0;
  const auto same = [&](const CellBatch& item, int i) {
    const v1::CellBatch& batch = theirs.batches(i);
    cells += item.cell_indices.size();
    return item.commitments == batch.commitments() && item.cells == batch.cells() &&
           item.proofs == batch.proofs() && cells <= kLimits.max_cells_per_request &&
           std::ranges::equal(item.cell_indices, batch.cell_indices());
  };
  return Same(ours.priority, theirs.priority()) &&
         SameCellSize(ours, theirs.field_elements_per_cell()) &&
         SameItems<CellBatch>(ours, theirs.batches_size(), kLimits.max_cells_per_request, same);
}

bool Same(const Request& ours, const v1::VerifyBlobsRequest& theirs) {
  const auto same = [&](const BlobClaim& item, int i) {
    return item.blob == theirs.blobs(i) && item.commitment == theirs.commitments(i) &&
           item.proof == theirs.proofs(i);
  };
  return Same(ours.priority, theirs.priority()) &&
         SameItems<BlobClaim>(ours, theirs.blobs_size(), kLimits.max_blobs_per_request, same);
}

bool Same(const Request& ours, const v1::VerifyOpeningsRequest& theirs) {
  const auto same = [&](const Opening& item, int i) {
    return EncodeAnswer(item) == theirs.openings(i).SerializeAsString();
  };
  return Same(ours.priority, theirs.priority()) &&
         SameItems<Opening>(ours, theirs.openings_size(), kLimits.max_openings_per_request, same);
}

template <typename Message>
bool Agrees(const Request& ours, const std::string& bytes) {
  Message theirs;
  return ParsesCleanly(bytes, theirs) && Same(ours, theirs);
}

// In the order of Method.
constexpr std::array kAgrees = {
    Agrees<v1::GetInfoRequest>,     Agrees<v1::ProveRequest>,
    Agrees<v1::RecoverRequest>,     Agrees<v1::StreamRequest>,
    Agrees<v1::OpenRequest>,        Agrees<v1::VerifyCellsRequest>,
    Agrees<v1::VerifyBlobsRequest>, Agrees<v1::VerifyOpeningsRequest>,
};

int Fuzz(uint64_t rounds, uint64_t seed) {
  const RequestParser parser(kLimits, {64, 16});
  const std::vector<Input> seeds = Seeds();
  std::mt19937_64 random(seed);
  uint64_t accepted = 0;
  for (uint64_t round = 0; round < rounds; ++round) {
    auto [method, bytes] = seeds[round % seeds.size()];
    const bool mutated = round >= seeds.size();
    for (uint64_t n = mutated ? 1 + random() % 3 : 0; n > 0; --n) Mutate(bytes, random);

    const absl::Cord message = Fragment(bytes, random);
    const absl::StatusOr<Request> request = method == Method::kStream
                                                ? parser.ParseStreamJob(message).request
                                                : parser.ParseUnary(method, message);
    accepted += request.ok() ? 1 : 0;
    if (request.ok() ? kAgrees[static_cast<size_t>(method)](*request, bytes)
                     : mutated && absl::IsInvalidArgument(request.status())) {
      continue;
    }
    std::cout << "round " << round << ": " << Name(method) << " gives " << request.status()
              << " for " << absl::BytesToHexString(bytes.substr(0, 256)) << "\n";
    return 1;
  }
  std::cout << rounds << " rounds, " << accepted << " requests accepted, nothing found\n";
  return 0;
}

}  // namespace
}  // namespace fk20

int main(int argc, char** argv) {
  uint64_t rounds = 0;
  uint64_t seed = 0;
  if (argc != 3 || !absl::SimpleAtoi(argv[1], &rounds) || !absl::SimpleAtoi(argv[2], &seed)) {
    std::cerr << "usage: fuzz ROUNDS SEED\n";
    return 2;
  }
  return fk20::Fuzz(rounds, seed);
}
