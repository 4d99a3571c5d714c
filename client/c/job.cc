#include "client/c/job.h"

#include <algorithm>
#include <optional>

#include "kernels/field/field.h"

namespace fk20::library {
namespace {

using Argument = Refusal::Argument;

// The place of the first that is not below the modulus.
std::optional<size_t> FindBadElement(std::string_view elements) {
  constexpr auto kTopByte = static_cast<uint8_t>(ScalarPrime::kModulus[7] >> 24);
  for (size_t at = 0; at < elements.size(); at += kBytesPerElement) {
    if (static_cast<uint8_t>(elements[at]) < kTopByte) continue;
    if (!Fr::IsCanonical(Fr::Bytes::FromBytes(elements.substr(at)).value()))
      return at / kBytesPerElement;
  }
  return std::nullopt;
}

template <typename T>
Status ScreenElements(const T* values, size_t count, Argument argument, std::string_view name) {
  constexpr size_t kEach = sizeof(T) / kBytesPerElement;
  const std::optional<size_t> bad = FindBadElement(BytesOf(values, values != nullptr ? count : 0));
  if (!bad) return {};
  const Refusal refusal = {Refusal::Kind::kElement, argument, *bad / kEach, *bad % kEach};
  const std::string owner = count > 1 ? Cat(" of ", name, " ", refusal.index) : "";
  return Refuse(refusal, kEach > 1 ? Cat("element ", refusal.element, owner) : Cat("the ", name),
                " is not below the modulus");
}

Status ScreenIndices(const Job& job) {
  const bool recovers = job.operation == FK20_RECOVER;
  const std::span<const uint64_t> indices = job.indices();
  const auto refuse_count = [&] {
    return Refuse({Refusal::Kind::kCount, Argument::kCells}, "there are ", indices.size(),
                  " cells, expected 64 to 128");
  };
  if (recovers && indices.size() > CELLS_PER_EXT_BLOB) return refuse_count();
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] < CELLS_PER_EXT_BLOB) continue;
    return Refuse({Refusal::Kind::kIndexRange, Argument::kIndices, i}, "cell index ", indices[i],
                  " is out of range");
  }
  for (size_t i = 1; recovers && i < indices.size(); ++i) {
    if (indices[i] > indices[i - 1]) continue;
    return Refuse({Refusal::Kind::kIndexOrder, Argument::kIndices, i}, "cell index ", indices[i],
                  " at position ", i,
                  indices[i] == indices[i - 1] ? " is repeated" : " is unsorted");
  }
  return recovers && indices.size() < CELLS_PER_EXT_BLOB / 2 ? refuse_count() : Status();
}

template <typename T>
T* PlaceOf(std::string& list) {
  return list.empty() ? nullptr : reinterpret_cast<T*>(list.data());
}

}  // namespace

std::span<const uint64_t> Job::indices() const {
  return {cell_indices, operation == FK20_VERIFY_CELLS ? count : cells_per_blob};
}

Answer Answer::For(const Job& job) {
  const auto list = [&](bool wanted, size_t bytes_each) {
    return std::string(wanted ? job.count * bytes_each : 0, '\0');
  };
  const bool opens = job.operation == FK20_OPEN;
  return {.commitments = list(job.outputs.commitment, sizeof(KZGCommitment)),
          .proofs = list(job.outputs.blob_proof || opens, sizeof(KZGProof)),
          .values = list(opens, sizeof(Bytes32)),
          .cells = list(job.outputs.cells, CELLS_PER_EXT_BLOB * sizeof(Cell)),
          .cell_proofs = list(job.outputs.cell_proofs, CELLS_PER_EXT_BLOB * sizeof(KZGProof))};
}

Fk20Reply Answer::AsReply(const Job& job) {
  return {PlaceOf<KZGCommitment>(commitments),
          PlaceOf<KZGProof>(proofs),
          PlaceOf<Bytes32>(values),
          PlaceOf<Cell>(cells),
          PlaceOf<KZGProof>(cell_proofs),
          job.verifies() ? &valid : nullptr};
}

void Answer::CopyTo(const Fk20Reply& reply) const {
  const auto copy = [](const std::string& list, void* place) {
    if (place != nullptr) std::ranges::copy(list, static_cast<char*>(place));
  };
  copy(commitments, reply.commitments);
  copy(proofs, reply.proofs);
  copy(values, reply.values);
  copy(cells, reply.cells);
  copy(cell_proofs, reply.cell_proofs);
  if (reply.valid != nullptr) *reply.valid = valid;
}

Status Screen(const Job& job) {
  if (job.count > UINT32_MAX) {
    return Error(Code::kResourceExhausted, job.count, " items are more than any memory holds");
  }
  FK20_RETURN_IF_ERROR(ScreenIndices(job));
  const size_t cells = job.count * (job.operation == FK20_RECOVER ? job.cells_per_blob : 1);
  FK20_RETURN_IF_ERROR(ScreenElements(job.blobs, job.count, Argument::kBlobs, "blob"));
  FK20_RETURN_IF_ERROR(ScreenElements(job.cells, cells, Argument::kCells, "cell"));
  return ScreenElements(job.points, job.count, Argument::kZ, "point");
}

Status RefusePoint(Refusal::Argument part, size_t index, std::string_view cause) {
  return Refuse({Refusal::Kind::kPoint, part, index},
                part == Argument::kProofs ? "proof " : "commitment ", index, " ", cause);
}

Status RefuseInconsistent(size_t blob) {
  return Refuse({Refusal::Kind::kInconsistent, Argument::kCells, blob}, "blob ", blob,
                ": the cells are inconsistent: no blob has them all");
}

}  // namespace fk20::library
