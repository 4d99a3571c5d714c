#include "kernels/engine/prove/blob_steps.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kernels/base/bytes.h"

namespace fk20 {

BlobBuffers::BlobBuffers(Workspace& workspace, const Resident& resident, size_t blobs) {
  const size_t all_cells = blobs * 2 * resident.geometry.k, elements = blobs * 2 * kElementsPerBlob;
  input = workspace.TakeMirror<Fr::Bytes>(elements);
  out_of_range = workspace.TakeMirror<uint8_t>(blobs * kElementsPerBlob);
  cell_indices = workspace.TakeMirror<uint16_t>(all_cells);
  positions = workspace.Take<int16_t>(all_cells);
  partial_blobs = workspace.TakeMirror<PartialBlob>(blobs);
  inconsistent = workspace.TakeMirror<uint8_t>(blobs * DecodeRows::kTiles);
  vanishing = workspace.Take<Fr>(2 * all_cells);
  coefficients = workspace.Take<Fr>(elements);
  remainders = workspace.Take<Fr>(elements);
  if (resident.plans.empty()) {
    slots = workspace.Take<G1>(2 * blobs);
  } else {
    const ResidentPlan& plan = resident.PlanFor(blobs, /*commits=*/true);
    msm = MsmBuffers(workspace, resident.shape, blobs * plan.inputs() * resident.geometry.l);
    slots =
        workspace.Take<G1>(blobs * std::max(plan.slots(), resident.PlanFor(blobs, false).slots()));
  }
  cells = workspace.TakeMirror<Fr::Bytes>(elements);
  proofs = workspace.TakeMirror<CompressedPoint>(all_cells + blobs);
  commitments = workspace.TakeMirror<CompressedPoint>(2 * blobs);
  points = workspace.TakeMirror<Fr>(blobs);
  values = workspace.TakeMirror<Fr::Bytes>(blobs);
}

BlobSteps::BlobSteps(Lane& lane, const Resident& resident, uint32_t blobs)
    : stream_(lane.stream),
      resident_(resident),
      geometry_(resident.geometry),
      blobs_(blobs),
      buffers_(lane.workspace, resident, blobs),
      turns_(resident.IsNearlyFull(blobs) ? lane.turns : nullptr) {}

void BlobSteps::LoadBlobs() {
  ParseCells(geometry_, blobs_ * geometry_.k, nullptr, buffers_.remainders);
  halves_ = 1;
  has_coefficients_ = false;
}

void BlobSteps::LoadCoefficients() {
  ParseCells(Geometry::ForCellSize(1), blobs_ * kElementsPerBlob, nullptr, buffers_.coefficients);
}

void BlobSteps::LoadCells(std::span<const std::span<const uint32_t>> cell_indices) {
  const uint32_t cells_per_blob = 2 * geometry_.k;
  std::unordered_map<std::string_view, uint32_t> patterns;
  std::vector<int16_t> positions;
  uint32_t cells = 0;
  for (uint32_t blob = 0; blob < blobs_; ++blob) {
    const std::span<const uint32_t> given = cell_indices[blob];
    const auto [pattern, is_new] =
        patterns.try_emplace(BytesOf(given.data(), given.size()), patterns.size());
    if (is_new) {
      positions.resize(positions.size() + cells_per_blob, kMissing);
      const std::span own = std::span(positions).last(cells_per_blob);
      for (size_t i = 0; i < given.size(); ++i) own[given[i]] = static_cast<int16_t>(i);
    }
    buffers_.partial_blobs.host[blob] = {pattern->second, cells};
    std::ranges::copy(given, buffers_.cell_indices.host + cells);
    cells += given.size();
  }

  stream_.Upload(buffers_.positions, positions.data(), std::span(positions).size_bytes());
  stream_.Launch(EvaluateVanishing{.roots = resident_.roots,
                                   .geometry = geometry_,
                                   .patterns = static_cast<uint32_t>(patterns.size()),
                                   .positions = buffers_.positions,
                                   .vanishing = buffers_.vanishing});
  ParseCells(geometry_, cells, buffers_.cell_indices.Upload(stream_, cells), buffers_.remainders);
  stream_.Launch(DecodeRows{.roots = resident_.roots,
                            .geometry = geometry_,
                            .blobs = blobs_,
                            .partial_blobs = buffers_.partial_blobs.Upload(stream_, blobs_),
                            .positions = buffers_.positions,
                            .vanishing = buffers_.vanishing,
                            .remainders = buffers_.remainders,
                            .coefficients = buffers_.coefficients,
                            .inconsistent = buffers_.inconsistent.device});
  buffers_.inconsistent.Download(stream_, size_t{blobs_} * DecodeRows::kTiles);
}

void BlobSteps::ComputeCells(uint32_t first_half) {
  stream_.Launch(EvaluateCells{resident_.roots, geometry_, blobs_, first_half, Remainders(2),
                               buffers_.cells.device});
  buffers_.cells.Download(stream_, size_t{blobs_} * 2 * kElementsPerBlob);
}

void BlobSteps::ProveCells(bool commits) {
  TakeTurn();
  const uint32_t count = 2 * geometry_.k + commits;
  const ResidentPlan& plan = resident_.PlanFor(blobs_, commits);
  RunMsms(stream_, resident_, buffers_.msm,
          {.blobs = blobs_,
           .count = plan.inputs(),
           .remainders = Remainders(2),
           .factors = resident_.proof_factors,
           .added_up = false,
           .results = buffers_.slots});
  const G1* points = plan.Run(stream_, buffers_.slots, blobs_);
  stream_.Launch(CompressPoints{count, blobs_, points, buffers_.proofs.device});
  buffers_.proofs.Download(stream_, size_t{blobs_} * count);
}

void BlobSteps::Divide() {
  stream_.Launch(
      DivideByLinear{.blobs = blobs_,
                     .coefficients = Coefficients(),
                     .points = buffers_.points.Upload(stream_, blobs_),
                     .quotients = buffers_.coefficients + size_t{blobs_} * kElementsPerBlob,
                     .values = buffers_.values.device});
  buffers_.values.Download(stream_, blobs_);
}

// The sum of P_i(s_j) S_i(s_j) over the k-th roots of unity keeps only the terms in which a
// coefficient meets its own power of τ, k times each.
void BlobSteps::Commit(uint32_t first, uint32_t count) {
  TakeTurn();
  const size_t start = size_t{first} * kElementsPerBlob;
  if (resident_.host_committer) {
    resident_.host_committer(Coefficients() + start, count, buffers_.slots);
  } else {
    if (first == 0 && count == blobs_) {
      Remainders(1);
    } else {
      stream_.Launch(EvaluateRows{resident_.roots, geometry_, count, /*first_half=*/0,
                                  /*end_half=*/1, Coefficients() + start, buffers_.remainders});
      halves_ = 0;
    }
    RunMsms(stream_, resident_, buffers_.msm,
            {.blobs = count,
             .count = geometry_.k,
             .remainders = buffers_.remainders,
             .factors = resident_.commitment_factors,
             .added_up = true,
             .results = buffers_.slots});
  }
  stream_.Launch(CompressPoints{1, count, buffers_.slots, buffers_.commitments.device});
  buffers_.commitments.Download(stream_, count);
}

// A copy between two kernels would hold up the second, so the flags are fetched last.
Status BlobSteps::Wait() {
  if (unread_flags_ > 0) buffers_.out_of_range.Download(stream_, std::exchange(unread_flags_, 0));
  const std::unique_lock turn = std::move(turn_);
  return stream_.Wait();
}

void BlobSteps::TakeTurn() {
  if (turns_ != nullptr && !turn_) turn_ = std::unique_lock(*turns_);
}

const Fr* BlobSteps::Coefficients() {
  if (!std::exchange(has_coefficients_, true)) {
    stream_.Launch(InterpolateRows{.roots = resident_.roots,
                                   .geometry = geometry_,
                                   .inverse_of_k = Fr::FromInteger(geometry_.k).Inverse(),
                                   .blobs = blobs_,
                                   .remainders = buffers_.remainders,
                                   .coefficients = buffers_.coefficients});
  }
  return buffers_.coefficients;
}

const Fr* BlobSteps::Remainders(uint32_t halves) {
  if (halves_ < halves) {
    stream_.Launch(EvaluateRows{resident_.roots, geometry_, blobs_, halves_, halves, Coefficients(),
                                buffers_.remainders});
    halves_ = halves;
  }
  return buffers_.remainders;
}

void BlobSteps::ParseCells(Geometry geometry, uint32_t cells, const uint16_t* cell_indices,
                           Fr* target) {
  stream_.Launch(
      InterpolateCells{.roots = resident_.roots,
                       .geometry = geometry,
                       .inverse_of_l = Fr::FromInteger(geometry.l).Inverse(),
                       .cells = cells,
                       .elements = buffers_.input.Upload(stream_, size_t{cells} * geometry.l),
                       .cell_indices = cell_indices,
                       .remainders = target,
                       .out_of_range = buffers_.out_of_range.device});
  unread_flags_ = cells;
}

}  // namespace fk20
