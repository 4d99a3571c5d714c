#include "tests/service/soak/cases.h"

#include <random>
#include <utility>

#include "fk20/v1/kzg_service.pb.h"
#include "kernels/cpu/cpu_engine.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::soak {
namespace {

constexpr size_t kDistinctBlobs = 8;
constexpr uint32_t kCells = CellsPerBlob(kDefaultCellSize);
constexpr size_t kCellBytes = BytesPerCell(kDefaultCellSize);

struct Known {
  std::string blob;
  ProveResult proved;
  Opening opening;
};

class CaseMaker {
 public:
  absl::Status Learn() {
    FK20_ASSIGN_OR_RETURN(const auto engine, NewCpuEngine(Setup::Mainnet(), {.table_mib = 32}));
    std::vector<ProveItem> to_prove;
    std::vector<OpenItem> to_open;
    for (size_t i = 0; i < kDistinctBlobs; ++i) {
      const absl::Cord blob(RandomElements(kElementsPerBlob));
      to_prove.push_back({.data = blob, .outputs = {true, true, true, true}});
      to_open.push_back({blob, RandomElements(1)});
    }
    FK20_ASSIGN_OR_RETURN(const auto proved, engine->Prove(to_prove, Source::kBlob,
                                                           kDefaultCellSize, Urgency::kNormal));
    FK20_ASSIGN_OR_RETURN(const auto opened, engine->Open(to_open, Urgency::kNormal));
    for (size_t i = 0; i < kDistinctBlobs; ++i) {
      known_.push_back({std::string(to_prove[i].data), proved[i].value(), opened[i].value()});
    }
    return absl::OkStatus();
  }

  Case Prove(size_t count, v1::Priority priority, bool blob_proof = false) {
    v1::ProveRequest request;
    v1::ProveResponse response;
    request.mutable_options()->set_priority(priority);
    if (blob_proof) request.mutable_options()->add_outputs(v1::OUTPUT_BLOB_PROOF);
    for (size_t i = 0; i < count; ++i) {
      const Known& one = Any();
      request.add_blobs(one.blob);
      v1::BlobResult& result = *response.add_results();
      if (blob_proof) {
        result.set_blob_proof(one.proved.blob_proof);
        continue;
      }
      result.set_commitment(one.proved.commitment);
      result.set_versioned_hash(VersionedHash(one.proved.commitment));
      result.set_cell_proofs(one.proved.cell_proofs);
    }
    return Unary("Prove", request, response, count);
  }

  Case Stream(size_t count, v1::Priority priority) {
    v1::StreamRequest request;
    request.set_id(random_());
    v1::Options& options = *request.mutable_prove()->mutable_options();
    options.set_priority(priority);
    options.add_outputs(v1::OUTPUT_CELLS);
    options.add_outputs(v1::OUTPUT_CELL_PROOFS);
    Case made{.method = "Stream", .blobs = count};
    for (size_t i = 0; i < count; ++i) {
      const Known& one = Any();
      request.mutable_prove()->add_blobs(one.blob);
      v1::StreamResponse response;
      response.set_id(request.id());
      response.set_index(i);
      response.mutable_result()->set_cells(one.proved.cells);
      response.mutable_result()->set_cell_proofs(one.proved.cell_proofs);
      made.responses.push_back(response.SerializeAsString());
    }
    made.request = request.SerializeAsString();
    return made;
  }

  Case Recover(size_t count, v1::Priority priority) {
    v1::RecoverRequest request;
    v1::RecoverResponse response;
    request.mutable_options()->set_priority(priority);
    request.mutable_options()->add_outputs(v1::OUTPUT_CELL_PROOFS);
    const uint32_t first = random_() % (kCells / 2);
    for (size_t i = 0; i < count; ++i) {
      const Known& one = Any();
      v1::PartialBlob& blob = *request.add_blobs();
      for (uint32_t cell = 0; cell < kCells / 2; ++cell) blob.add_cell_indices(first + cell);
      blob.set_cells(one.proved.cells.substr(first * kCellBytes, kBytesPerBlob));
      blob.set_commitment(one.proved.commitment);
      response.add_results()->set_cell_proofs(one.proved.cell_proofs);
    }
    return Unary("Recover", request, response, count);
  }

  Case Open(size_t count, v1::Priority priority) {
    v1::OpenRequest request;
    v1::OpenResponse response;
    request.set_priority(priority);
    for (size_t i = 0; i < count; ++i) {
      const Known& one = Any();
      request.add_blobs(one.blob);
      request.add_points(one.opening.point);
      *response.add_openings() = ToMessage(one.opening);
    }
    return Unary("Open", request, response, count);
  }

  // In a verification with `spoil` set, the last item is false.
  Case VerifyCells(size_t columns, v1::Priority priority, bool spoil) {
    v1::VerifyCellsRequest request;
    request.set_priority(priority);
    for (uint32_t column = 0; column < columns; ++column) {
      v1::CellBatch& batch = *request.add_batches();
      for (const Known& one : known_) {
        batch.add_cell_indices(spoil && column + 1 == columns ? column + 1 : column);
        batch.mutable_commitments()->append(one.proved.commitment);
        batch.mutable_cells()->append(one.proved.cells, column * kCellBytes, kCellBytes);
        batch.mutable_proofs()->append(one.proved.cell_proofs, column * kBytesPerPoint,
                                       kBytesPerPoint);
      }
    }
    return Unary("VerifyCells", request, Verdicts(columns, spoil), 0);
  }

  Case VerifyBlobs(size_t count, v1::Priority priority, bool spoil) {
    v1::VerifyBlobsRequest request;
    request.set_priority(priority);
    for (size_t i = 0; i < count; ++i) {
      const Known& one = Any();
      request.add_blobs(one.blob);
      request.add_commitments(one.proved.commitment);
      request.add_proofs(spoil && i + 1 == count ? one.opening.proof : one.proved.blob_proof);
    }
    return Unary("VerifyBlobs", request, Verdicts(count, spoil), count);
  }

  Case VerifyOpenings(size_t count, v1::Priority priority, bool spoil) {
    v1::VerifyOpeningsRequest request;
    request.set_priority(priority);
    for (size_t i = 0; i < count; ++i) *request.add_openings() = ToMessage(Any().opening);
    if (spoil) request.mutable_openings()->rbegin()->set_value(RandomElements(1));
    return Unary("VerifyOpenings", request, Verdicts(count, spoil), 0);
  }

  std::vector<Case> Malformed() {
    v1::ProveRequest short_blob;
    short_blob.add_blobs("short");
    v1::ProveRequest large_element;
    large_element.add_blobs(Any().blob);
    large_element.add_blobs(std::string(kBytesPerBlob, '\xff'));
    std::string empty_entries;
    for (int i = 0; i < 100'000; ++i) empty_entries.append("\x0a\x00", 2);
    return {{"Prove", short_blob.SerializeAsString()},
            {"Prove", large_element.SerializeAsString()},
            {"Recover", std::string(1000, '\xff')},
            {"VerifyOpenings", empty_entries}};
  }

 private:
  const Known& Any() { return known_[random_() % known_.size()]; }

  std::string RandomElements(size_t count) {
    std::string bytes(count * kBytesPerElement, '\0');
    for (size_t i = 0; i < bytes.size(); ++i) {
      bytes[i] = static_cast<char>(random_() % (i % kBytesPerElement == 0 ? 0x73 : 256));
    }
    return bytes;
  }

  static v1::Opening ToMessage(const Opening& opening) {
    v1::Opening message;
    message.set_commitment(opening.commitment);
    message.set_point(opening.point);
    message.set_value(opening.value);
    message.set_proof(opening.proof);
    return message;
  }

  // The three verifications' responses have one layout.
  static v1::VerifyCellsResponse Verdicts(size_t count, bool spoil) {
    v1::VerifyCellsResponse response;
    for (size_t i = 0; i < count; ++i) response.add_verdicts()->set_kind(v1::Verdict::KIND_VALID);
    if (spoil) response.mutable_verdicts()->rbegin()->set_kind(v1::Verdict::KIND_INVALID);
    return response;
  }

  static Case Unary(std::string method, const auto& request, const auto& response, size_t blobs) {
    return {method, request.SerializeAsString(), {response.SerializeAsString()}, blobs};
  }

  std::mt19937_64 random_{20};
  std::vector<Known> known_;
};

}  // namespace

absl::StatusOr<Cases> MakeCases() {
  CaseMaker maker;
  FK20_RETURN_IF_ERROR(maker.Learn());
  Cases cases{.mix = maker.Malformed(),
              .urgent = maker.Prove(1, v1::PRIORITY_URGENT),
              .abandoned = maker.Stream(48, v1::PRIORITY_UNSPECIFIED)};
  for (const v1::Priority priority : {v1::PRIORITY_UNSPECIFIED, v1::PRIORITY_BULK}) {
    const bool spoil = priority == v1::PRIORITY_BULK;
    for (const size_t count : {1, 1, 2, 3, 6, 6, 9, 21, 21, 72}) {
      cases.mix.push_back(maker.Prove(count, priority));
    }
    cases.mix.push_back(maker.Prove(6, priority, /*blob_proof=*/true));
    cases.mix.push_back(maker.Stream(12, priority));
    cases.mix.push_back(maker.Recover(21, priority));
    cases.mix.push_back(maker.Open(3, priority));
    cases.mix.push_back(maker.VerifyCells(16, priority, spoil));
    cases.mix.push_back(maker.VerifyBlobs(6, priority, spoil));
    cases.mix.push_back(maker.VerifyOpenings(16, priority, spoil));
  }
  return cases;
}

}  // namespace fk20::soak
