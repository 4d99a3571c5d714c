// The stages, strung together for one batch of blobs.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>

#include "kernels/device/device.h"
#include "kernels/engine/prove/msm_steps.h"
#include "kernels/engine/prove/resident.h"
#include "kernels/engine/runtime/lanes.h"

namespace fk20 {

// Room for every step. The layouts are those of the stages.
struct BlobBuffers {
  BlobBuffers(Workspace& workspace, const Resident& resident, size_t blobs);

  Mirror<Fr::Bytes> input;
  Mirror<uint8_t> out_of_range;

  // For recovery.
  Mirror<uint16_t> cell_indices;
  int16_t* positions;
  Mirror<PartialBlob> partial_blobs;
  Mirror<uint8_t> inconsistent;
  Fr* vanishing;

  Fr* coefficients;  // [blob][4096], followed by as many quotients.
  Fr* remainders;
  MsmBuffers msm;  // This and the slots are there only if the tables are.
  G1* slots = nullptr;

  Mirror<Fr::Bytes> cells;              // [blob][2k][l]
  Mirror<CompressedPoint> proofs;       // [blob][2k], and one more if it commits.
  Mirror<CompressedPoint> commitments;  // From Commit.
  Mirror<Fr> points;                    // [blob]
  Mirror<Fr::Bytes> values;             // [blob]
};

// Each step queues its uploads, stages and downloads. What it reads from the host must be in the
// buffers beforehand, and what it gives is there after Wait. A full batch holds one of its lane's
// turns from an MSM until then.
class BlobSteps {
 public:
  BlobSteps(Lane& lane, const Resident& resident, uint32_t blobs);

  const BlobBuffers& buffers() const { return buffers_; }

  // Stage 1, in three ways, from `input`. `out_of_range` gets a flag for each
  // cell, or for each coefficient. The cells to recover from lie back to back.
  void LoadBlobs();
  void LoadCoefficients();
  void LoadCells(std::span<const std::span<const uint32_t>> cell_indices);

  // The blobs in each form. What is not there yet is found from the other form.
  const Fr* Coefficients();
  const Fr* Remainders(uint32_t halves);

  // Gives `cells`, from the given half on.
  void ComputeCells(uint32_t first_half);
  // Stages 2 to 5. Gives `proofs`: each blob's, and then its commitment if it `commits`.
  void ProveCells(bool commits);

  // Divides by X minus `points`. Gives `values`.
  void Divide();
  // Gives `commitments`: to `count` polynomials from `first` on, the quotients counting after the
  // blobs.
  void Commit(uint32_t first, uint32_t count);

  Status Wait();

 private:
  void ParseCells(Geometry geometry, uint32_t cells, const uint16_t* cell_indices, Fr* target);
  void TakeTurn();

  Stream& stream_;
  const Resident& resident_;
  Geometry geometry_;
  uint32_t blobs_;
  BlobBuffers buffers_;
  bool has_coefficients_ = true;
  uint32_t halves_ = 0;  // Those whose remainders are there.
  uint32_t unread_flags_ = 0;
  Turnstile* turns_;  // Null if the batch needs none.
  std::unique_lock<Turnstile> turn_;
};

}  // namespace fk20
