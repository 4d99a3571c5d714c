#define FK20_PREFIXED_SYMBOLS
#include "tests/library/operations.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>
#include <thread>

#include "client/c/counts.h"
#include "client/c/table_growth.h"
#include "kernels/base/status.h"

namespace fk20::testing {
namespace {

struct Known {
  Blob blobs[2];
  KZGCommitment commitments[2];
  KZGProof blob_proofs[2], opening;
  Bytes32 z = {{0, 5}}, y;
  Cell cells[CELLS_PER_EXT_BLOB];
  KZGProof proofs[CELLS_PER_EXT_BLOB];
  KZGCommitment repeated[CELLS_PER_EXT_BLOB];
  uint64_t indices[CELLS_PER_EXT_BLOB];
};

void Fill(Known& k, const KZGSettings* s) {
  std::mt19937 random(1);
  for (int i = 0; i < 2; ++i) {
    for (int at = 0; at < BYTES_PER_BLOB; ++at) k.blobs[i].bytes[at] = at % 32 == 0 ? 0 : random();
    Require(blob_to_kzg_commitment(&k.commitments[i], &k.blobs[i], s) == C_KZG_OK);
    Require(compute_blob_kzg_proof(&k.blob_proofs[i], &k.blobs[i], &k.commitments[i], s) ==
            C_KZG_OK);
  }
  Require(compute_kzg_proof(&k.opening, &k.y, k.blobs, &k.z, s) == C_KZG_OK);
  Require(compute_cells_and_kzg_proofs(k.cells, k.proofs, k.blobs, s) == C_KZG_OK);
  std::ranges::fill(k.repeated, k.commitments[0]);
  std::iota(std::begin(k.indices), std::end(k.indices), 0);
}

std::vector<LibraryCall> MakeCalls() {
  static Known k;
  const Library library({{"FK20_VERIFY", "both"}});
  Fill(k, &library.settings);
  using S = const KZGSettings*;
  const auto bytes = [](const auto& value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof(value));
  };
  // clang-format off
  std::vector<LibraryCall> calls = {
      {"Commit", [](S s, void* out) {
         return blob_to_kzg_commitment(static_cast<Bytes48*>(out), k.blobs, s); },
       bytes(k.commitments[0])},
      {"Open", [](S s, void* out) {
         auto* const proof = static_cast<Bytes48*>(out);
         return compute_kzg_proof(proof, reinterpret_cast<Bytes32*>(proof + 1), k.blobs, &k.z, s); },
       bytes(k.opening) + bytes(k.y)},
      {"ProveBlob", [](S s, void* out) {
         return compute_blob_kzg_proof(static_cast<Bytes48*>(out), k.blobs, k.commitments, s); },
       bytes(k.blob_proofs[0])},
      {"Extend", [](S s, void* out) {
         return compute_cells_and_kzg_proofs(static_cast<Cell*>(out), nullptr, k.blobs, s); },
       bytes(k.cells)},
      {"ProveCells", [](S s, void* out) {
         return compute_cells_and_kzg_proofs(nullptr, static_cast<Bytes48*>(out), k.blobs, s); },
       bytes(k.proofs)},
      {"CommitToSeveral", [](S s, void* out) {
         return fk20_prove_blobs(static_cast<Bytes48*>(out), nullptr, nullptr, k.blobs, 2, s); },
       bytes(k.commitments)},
      {"Recover", [](S s, void* out) {
         return recover_cells_and_kzg_proofs(static_cast<Cell*>(out), nullptr, k.indices + 63,
                                             k.cells + 63, 65, s); },
       bytes(k.cells)},
      {"VerifyMalformed", [](S s, void* out) {
         return verify_blob_kzg_proof(static_cast<bool*>(out), k.blobs, k.commitments,
                                      reinterpret_cast<const Bytes48*>(k.blobs), s); },
       bytes(false), C_KZG_BADARGS}};
  for (const bool truth : {true, false}) {
    const std::string suffix = truth ? "" : "Falsely";
    calls.push_back({"VerifyOpening" + suffix, [truth](S s, void* out) {
      return verify_kzg_proof(static_cast<bool*>(out), &k.commitments[!truth], &k.z, &k.y,
                              &k.opening, s); }, bytes(truth)});
    calls.push_back({"VerifyBlobs" + suffix, [truth](S s, void* out) {
      return verify_blob_kzg_proof_batch(static_cast<bool*>(out), k.blobs, k.commitments,
                                         truth ? k.blob_proofs : k.proofs, 2, s); }, bytes(truth)});
    calls.push_back({"VerifyCells" + suffix, [truth](S s, void* out) {
      return verify_cell_kzg_proof_batch(static_cast<bool*>(out), k.repeated, k.indices, k.cells,
                                         k.proofs + !truth, 20, s); }, bytes(truth)});
  }
  // clang-format on
  return calls;
}

}  // namespace

void Library::Configure(const std::map<std::string, std::string>& variables) {
  static int loads = 0;
  static std::map<std::string, std::string> last;
  for (const auto& [name, value] : last) unsetenv(name.c_str());
  last = variables;
  last.insert({{"FK20_TABLE_MIB", "6"}, {"FK20_LOG", "0"}, {"FK20_TOKEN", Cat(++loads)}});
  for (const auto& [name, value] : last) setenv(name.c_str(), value.c_str(), 1);
}

Library::Library(const std::map<std::string, std::string>& variables) {
  Configure(variables);
  Require(fk20_load_mainnet_setup(&settings) == C_KZG_OK);
}

void Library::Grow() const {
  const LibraryCall& commit = LibraryCalls().front();
  const uint64_t before = library::ProcessCounts().table_bytes;
  KZGCommitment out;
  for (size_t i = 0; i < library::TableGrowth::kSteadyUse; ++i) {
    Require(commit.make(&settings, &out) == C_KZG_OK);
  }
  while (library::ProcessCounts().table_bytes == before) std::this_thread::yield();
}

Library::~Library() { free_trusted_setup(&settings); }

const std::vector<LibraryCall>& LibraryCalls() {
  static const auto& calls = *new auto(MakeCalls());
  return calls;
}

}  // namespace fk20::testing
