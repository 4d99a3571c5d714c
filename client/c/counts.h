// What the library has done in this process.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "client/c/fk20.h"

namespace fk20::library {

// The functions of fk20.h that compute.
enum class Function : uint8_t {
  kCommit,
  kOpen,
  kProveBlob,
  kExtend,
  kProveCells,
  kRecoverCells,
  kRecover,
  kProveBlobs,
  kRecoverBlobs,
  kVerifyOpening,
  kVerifyBlob,
  kVerifyBlobs,
  kVerifyCells,
};
inline constexpr std::string_view kFunctionNames[] = {"blob_to_kzg_commitment",
                                                      "compute_kzg_proof",
                                                      "compute_blob_kzg_proof",
                                                      "compute_cells",
                                                      "compute_cells_and_kzg_proofs",
                                                      "recover_cells",
                                                      "recover_cells_and_kzg_proofs",
                                                      "prove_blobs",
                                                      "recover_blobs",
                                                      "verify_kzg_proof",
                                                      "verify_blob_kzg_proof",
                                                      "verify_blob_kzg_proof_batch",
                                                      "verify_cell_kzg_proof_batch"};

// Who answered, as Fk20Counts describes them.
enum class Place : uint8_t { kService, kLocal, kFallback };
inline constexpr std::string_view kPlaceNames[] = {"service", "local", "fallback"};

// Any thread may use it.
class Counts {
 public:
  using Clock = std::chrono::steady_clock;

  void AddCall(Function function, Place place, Clock::time_point start);
  // Also says so. `who` is the one that the reference code has overruled.
  void AddDisagreement(Function function, std::string_view who);

  Fk20Counts Totals() const;
  std::string InPrometheusFormat() const;

  std::atomic<uint64_t> outages = 0, table_bytes = 0;

 private:
  struct Tally {
    std::atomic<uint64_t> calls = 0, nanoseconds = 0;
  };

  Tally tallies_[std::size(kFunctionNames)][std::size(kPlaceNames)];
  std::atomic<uint64_t> disagreements_ = 0;
};

Counts& ProcessCounts();

}  // namespace fk20::library
