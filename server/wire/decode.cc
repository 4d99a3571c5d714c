#include "server/wire/decode.h"

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "fk20/v1/kzg_service.pb.h"
#include "kernels/status_macros.h"
#include "server/wire/reader.h"

namespace fk20 {
namespace {

// A bound on the entries of a request, for example {512, "max_blobs_per_request"}.
struct Bound {
  size_t most;
  std::string_view flag;

  // Whether there is room for another entry after `count`. If not, the reader fails.
  bool Allows(size_t count, std::string_view entries, FieldReader& reader) const {
    if (count < most) return true;
    reader.Refuse(absl::StrFormat("the request has more than %d %s (--%s)", most, entries, flag));
    return false;
  }
};

// The entries of a repeated `bytes` field.
struct BytesList {
  std::string_view name;
  Bound bound;
  std::vector<absl::Cord> values;

  void Read(FieldReader& reader) {
    if (bound.Allows(values.size(), name, reader)) values.push_back(reader.Bytes());
  }

  absl::Status CheckOneForEach(const BytesList& other) const {
    if (values.size() == other.values.size()) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrFormat(
        "the request has %d %s but %d %s", other.values.size(), other.name, values.size(), name));
  }
};

void RefuseEnum(std::string_view type, uint32_t value, FieldReader& reader) {
  reader.Refuse(absl::StrCat(value, " is not a known ", type));
}

Priority ReadPriority(FieldReader& reader) {
  const uint32_t value = reader.Uint32();
  if (value == v1::PRIORITY_URGENT) return Priority::kUrgent;
  if (value == v1::PRIORITY_BULK) return Priority::kBulk;
  if (value != v1::PRIORITY_UNSPECIFIED) RefuseEnum("Priority", value, reader);
  return Priority::kNormal;
}

Source ReadBasis(FieldReader& reader) {
  const uint32_t value = reader.Uint32();
  if (value == v1::BASIS_COEFFICIENTS) return Source::kCoefficients;
  if (value != v1::BASIS_UNSPECIFIED) RefuseEnum("Basis", value, reader);
  return Source::kBlob;
}

void ReadOutputs(FieldReader& reader, Outputs& outputs) {
  reader.ForEachUint32([&](uint32_t value) {
    switch (value) {
      case v1::OUTPUT_COMMITMENT:
        outputs.commitment = true;
        break;
      case v1::OUTPUT_CELL_PROOFS:
        outputs.cell_proofs = true;
        break;
      case v1::OUTPUT_CELLS:
        outputs.cells = true;
        break;
      case v1::OUTPUT_BLOB_PROOF:
        outputs.blob_proof = true;
        break;
      case v1::OUTPUT_UNSPECIFIED:
        reader.Refuse("outputs holds OUTPUT_UNSPECIFIED");
        break;
      default:
        RefuseEnum("Output", value, reader);
    }
  });
}

void ReadIndicesOfOneBlob(FieldReader& reader, std::vector<uint32_t>& indices) {
  reader.ForEachUint32([&](uint32_t index) {
    if (indices.size() == kMostCellsPerBlob) {
      return reader.Refuse(absl::StrCat("a list of cell_indices has more than ", kMostCellsPerBlob,
                                        " entries, and no blob has more cells"));
    }
    indices.push_back(index);
  });
}

absl::Status ParseOptions(const absl::Cord& message, Request& request) {
  using M = v1::Options;
  FieldReader reader(message, "Options");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kOutputsFieldNumber:
        ReadOutputs(reader, request.outputs);
        break;
      case M::kCellIndicesFieldNumber:
        ReadIndicesOfOneBlob(reader, request.cell_indices);
        break;
      case M::kFieldElementsPerCellFieldNumber:
        request.cell_size = reader.Uint32();
        break;
      case M::kPriorityFieldNumber:
        request.priority = ReadPriority(reader);
        break;
      default:
        reader.RefuseField();
    }
  }
  return reader.status();
}

absl::Status ParseProve(const absl::Cord& message, Bound bound, Request& request) {
  using M = v1::ProveRequest;
  BytesList blobs{"blobs", bound};
  BytesList commitments{"commitments", bound};
  FieldReader reader(message, "ProveRequest");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kBlobsFieldNumber:
        blobs.Read(reader);
        break;
      case M::kOptionsFieldNumber:
        reader.Update(ParseOptions(reader.Bytes(), request));
        break;
      case M::kBasisFieldNumber:
        request.source = ReadBasis(reader);
        break;
      case M::kCommitmentsFieldNumber:
        commitments.Read(reader);
        break;
      default:
        reader.RefuseField();
    }
  }
  FK20_RETURN_IF_ERROR(reader.status());
  if (!commitments.values.empty()) FK20_RETURN_IF_ERROR(commitments.CheckOneForEach(blobs));
  if (request.outputs == Outputs{}) request.outputs = {.commitment = true, .cell_proofs = true};

  auto& items = request.items.emplace<std::vector<ProveItem>>(blobs.values.size());
  for (size_t i = 0; i < items.size(); ++i) {
    items[i].data = std::move(blobs.values[i]);
    items[i].outputs = request.outputs;
    if (!commitments.values.empty()) items[i].challenge_commitment.emplace(commitments.values[i]);
  }
  return absl::OkStatus();
}

absl::Status ParsePartialBlob(const absl::Cord& message, ProveItem& item) {
  using M = v1::PartialBlob;
  std::string commitment;
  FieldReader reader(message, "PartialBlob");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kCellIndicesFieldNumber:
        ReadIndicesOfOneBlob(reader, item.cell_indices);
        break;
      case M::kCellsFieldNumber:
        item.data = reader.Bytes();
        break;
      case M::kCommitmentFieldNumber:
        commitment = reader.String();
        break;
      default:
        reader.RefuseField();
    }
  }
  if (!commitment.empty()) item.expected_commitment = std::move(commitment);
  return reader.status();
}

absl::Status ParseRecover(const absl::Cord& message, Bound bound, Request& request) {
  using M = v1::RecoverRequest;
  auto& items = request.items.emplace<std::vector<ProveItem>>();
  FieldReader reader(message, "RecoverRequest");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kBlobsFieldNumber:
        if (!bound.Allows(items.size(), "blobs", reader)) break;
        reader.Update(ParsePartialBlob(reader.Bytes(), items.emplace_back()));
        break;
      case M::kOptionsFieldNumber:
        reader.Update(ParseOptions(reader.Bytes(), request));
        break;
      default:
        reader.RefuseField();
    }
  }
  request.source = Source::kCells;
  if (request.outputs == Outputs{}) request.outputs = {.cell_proofs = true, .cells = true};
  for (ProveItem& item : items) item.outputs = request.outputs;
  return reader.status();
}

absl::Status ParseOpen(const absl::Cord& message, Bound bound, Request& request) {
  using M = v1::OpenRequest;
  BytesList blobs{"blobs", bound};
  BytesList points{"points", bound};
  FieldReader reader(message, "OpenRequest");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kBlobsFieldNumber:
        blobs.Read(reader);
        break;
      case M::kPointsFieldNumber:
        points.Read(reader);
        break;
      case M::kPriorityFieldNumber:
        request.priority = ReadPriority(reader);
        break;
      default:
        reader.RefuseField();
    }
  }
  FK20_RETURN_IF_ERROR(reader.status());
  FK20_RETURN_IF_ERROR(points.CheckOneForEach(blobs));

  auto& items = request.items.emplace<std::vector<OpenItem>>();
  for (size_t i = 0; i < blobs.values.size(); ++i) {
    items.push_back({std::move(blobs.values[i]), std::string(points.values[i])});
  }
  return absl::OkStatus();
}

// `cells` counts over all the batches of a request.
absl::Status ParseCellBatch(const absl::Cord& message, Bound bound, size_t& cells,
                            CellBatch& batch) {
  using M = v1::CellBatch;
  FieldReader reader(message, "CellBatch");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kCommitmentsFieldNumber:
        batch.commitments = reader.Bytes();
        break;
      case M::kCellIndicesFieldNumber:
        reader.ForEachUint32([&](uint32_t index) {
          if (bound.Allows(cells++, "cells", reader)) batch.cell_indices.push_back(index);
        });
        break;
      case M::kCellsFieldNumber:
        batch.cells = reader.Bytes();
        break;
      case M::kProofsFieldNumber:
        batch.proofs = reader.Bytes();
        break;
      default:
        reader.RefuseField();
    }
  }
  return reader.status();
}

absl::Status ParseVerifyCells(const absl::Cord& message, Bound bound, Request& request) {
  using M = v1::VerifyCellsRequest;
  auto& batches = request.items.emplace<std::vector<CellBatch>>();
  size_t cells = 0;
  FieldReader reader(message, "VerifyCellsRequest");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kBatchesFieldNumber:
        if (!bound.Allows(batches.size(), "batches", reader)) break;
        reader.Update(ParseCellBatch(reader.Bytes(), bound, cells, batches.emplace_back()));
        break;
      case M::kFieldElementsPerCellFieldNumber:
        request.cell_size = reader.Uint32();
        break;
      case M::kPriorityFieldNumber:
        request.priority = ReadPriority(reader);
        break;
      default:
        reader.RefuseField();
    }
  }
  return reader.status();
}

absl::Status ParseVerifyBlobs(const absl::Cord& message, Bound bound, Request& request) {
  using M = v1::VerifyBlobsRequest;
  BytesList blobs{"blobs", bound};
  BytesList commitments{"commitments", bound};
  BytesList proofs{"proofs", bound};
  FieldReader reader(message, "VerifyBlobsRequest");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kBlobsFieldNumber:
        blobs.Read(reader);
        break;
      case M::kCommitmentsFieldNumber:
        commitments.Read(reader);
        break;
      case M::kProofsFieldNumber:
        proofs.Read(reader);
        break;
      case M::kPriorityFieldNumber:
        request.priority = ReadPriority(reader);
        break;
      default:
        reader.RefuseField();
    }
  }
  FK20_RETURN_IF_ERROR(reader.status());
  FK20_RETURN_IF_ERROR(commitments.CheckOneForEach(blobs));
  FK20_RETURN_IF_ERROR(proofs.CheckOneForEach(blobs));

  auto& claims = request.items.emplace<std::vector<BlobClaim>>();
  for (size_t i = 0; i < blobs.values.size(); ++i) {
    claims.push_back({std::move(blobs.values[i]), std::string(commitments.values[i]),
                      std::string(proofs.values[i])});
  }
  return absl::OkStatus();
}

absl::Status ParseOpening(const absl::Cord& message, Opening& opening) {
  using M = v1::Opening;
  FieldReader reader(message, "Opening");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kCommitmentFieldNumber:
        opening.commitment = reader.String();
        break;
      case M::kPointFieldNumber:
        opening.point = reader.String();
        break;
      case M::kValueFieldNumber:
        opening.value = reader.String();
        break;
      case M::kProofFieldNumber:
        opening.proof = reader.String();
        break;
      default:
        reader.RefuseField();
    }
  }
  return reader.status();
}

absl::Status ParseVerifyOpenings(const absl::Cord& message, Bound bound, Request& request) {
  using M = v1::VerifyOpeningsRequest;
  auto& openings = request.items.emplace<std::vector<Opening>>();
  FieldReader reader(message, "VerifyOpeningsRequest");
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kOpeningsFieldNumber:
        if (!bound.Allows(openings.size(), "openings", reader)) break;
        reader.Update(ParseOpening(reader.Bytes(), openings.emplace_back()));
        break;
      case M::kPriorityFieldNumber:
        request.priority = ReadPriority(reader);
        break;
      default:
        reader.RefuseField();
    }
  }
  return reader.status();
}

absl::Status ParseGetInfo(const absl::Cord& message) {
  FieldReader reader(message, "GetInfoRequest");
  if (reader.Next()) reader.RefuseField();
  return reader.status();
}

}  // namespace

absl::StatusOr<Request> DecodeRequest(Method method, const absl::Cord& message,
                                      const Limits& limits) {
  const Bound blobs{limits.max_blobs_per_request, "max_blobs_per_request"};
  const Bound cells{limits.max_cells_per_request, "max_cells_per_request"};
  const Bound openings{limits.max_openings_per_request, "max_openings_per_request"};
  Request request;
  absl::Status status;
  switch (method) {
    case Method::kGetInfo:
      status = ParseGetInfo(message);
      break;
    case Method::kProve:
      status = ParseProve(message, blobs, request);
      break;
    case Method::kRecover:
      status = ParseRecover(message, blobs, request);
      break;
    case Method::kOpen:
      status = ParseOpen(message, blobs, request);
      break;
    case Method::kVerifyCells:
      status = ParseVerifyCells(message, cells, request);
      break;
    case Method::kVerifyBlobs:
      status = ParseVerifyBlobs(message, blobs, request);
      break;
    case Method::kVerifyOpenings:
      status = ParseVerifyOpenings(message, openings, request);
      break;
    case Method::kStream:
      status = absl::InternalError("Stream is not unary");
      break;
  }
  FK20_RETURN_IF_ERROR(status);
  return request;
}

StreamJobRequest DecodeStreamRequest(const absl::Cord& message, const Limits& limits) {
  using M = v1::StreamRequest;
  uint64_t id = 0;
  std::optional<Method> method;
  absl::Cord job;
  FieldReader reader(message, "StreamRequest");
  const auto read_job = [&](Method kind) {
    if (method.has_value()) reader.Refuse("StreamRequest holds more than one job");
    method = kind;
    job = reader.Bytes();
  };
  while (reader.Next()) {
    switch (reader.field()) {
      case M::kIdFieldNumber:
        id = reader.Uint64();
        break;
      case M::kProveFieldNumber:
        read_job(Method::kProve);
        break;
      case M::kRecoverFieldNumber:
        read_job(Method::kRecover);
        break;
      default:
        reader.RefuseField();
    }
  }
  if (!method.has_value()) reader.Refuse("StreamRequest holds neither prove nor recover");
  if (!reader.status().ok()) return {id, reader.status()};
  return {id, DecodeRequest(*method, job, limits)};
}

}  // namespace fk20
