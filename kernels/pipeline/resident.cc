#include "kernels/pipeline/resident.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_format.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/plan/fk20_maps.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

constexpr uint32_t kNarrowest = 4, kWidest = 16;

size_t TableBytes(uint32_t width) { return Table::Entries(width) * sizeof(Affine); }

absl::Status BuildTable(Device& device, Stream& stream, const Setup& setup, Geometry geometry,
                        Table table) {
  // The setup is [k][l] already: a column of the plan's slots for each row.
  FK20_ASSIGN_OR_RETURN(const ResidentPlan plan,
                        ResidentPlan::Create(device, stream, PlanBases(geometry.k)));
  FK20_ASSIGN_OR_RETURN(G1* const slots, device.Allocate<G1>(size_t{plan.slots()} * geometry.l));
  std::vector<G1> powers;
  for (const blst_p1_affine& power : setup.g1()) powers.push_back(G1::FromAffine(FromBlst(power)));
  stream.Upload(slots, powers.data(), powers.size() * sizeof(G1));
  stream.Launch(SeedTable{plan.Run(stream, slots, geometry.l), table});
  for (uint32_t filled = 1; filled < 1U << (table.width - 1); filled *= 2) {
    stream.Launch(ExtendTable{table, filled});
  }
  return absl::OkStatus();
}

// From the fewest layers to the least work.
std::vector<Strategy> Strategies(uint32_t k) {
  constexpr uint32_t kLargestToom = 64;
  std::vector<Strategy> strategies = {{.toom_radix = 4}, {.toom_radix = 8}};
  if (k / 2 > kLargestToom) strategies.push_back({.toom_radix = 8, .largest_toom = kLargestToom});
  return strategies;
}

}  // namespace

absl::StatusOr<RootTables> CopyRoots(Device& device, Stream& stream) {
  RootTables roots;
  FK20_ASSIGN_OR_RETURN(roots.forward, device.Copy(stream, Roots()));
  FK20_ASSIGN_OR_RETURN(roots.inverse, device.Copy(stream, InverseRoots()));
  return roots;
}

absl::StatusOr<std::vector<uint32_t>> ChooseWidths(size_t tables, size_t budget_bytes) {
  std::vector<uint32_t> widths(tables, kNarrowest);
  size_t total = tables * TableBytes(kNarrowest);
  if (total > budget_bytes) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the tables need at least %d MiB, and have %d", total >> 20, budget_bytes >> 20));
  }
  for (uint32_t wider = kNarrowest + 1; wider <= kWidest; ++wider) {
    if (WindowCount(wider) == WindowCount(wider - 1)) continue;
    for (uint32_t& width : widths) {
      const size_t extra = TableBytes(wider) - TableBytes(width);
      if (total + extra > budget_bytes) return widths;
      total += extra;
      width = wider;
    }
  }
  return widths;
}

absl::StatusOr<Resident> Resident::Create(Device& device, Stream& stream, const RootTables& roots,
                                          uint32_t cell_size, uint32_t width) {
  Resident resident = {device.shape(), roots, Geometry::ForCellSize(cell_size), {nullptr, width}};
  const uint32_t k = resident.geometry.k;
  std::vector<Fr> factors;
  for (const Fr& inverse : InverseRoots().first(2 * k)) factors.push_back(inverse.Half());
  FK20_ASSIGN_OR_RETURN(resident.proof_factors, device.Copy<Fr>(stream, factors));
  factors.assign(k, Fr::FromInteger(k).Inverse());
  FK20_ASSIGN_OR_RETURN(resident.commitment_factors, device.Copy<Fr>(stream, factors));
  return resident;
}

absl::Status Resident::BuildTables(Device& device, Stream& stream, const Setup& setup) {
  for (const Strategy& strategy : Strategies(geometry.k)) {
    FK20_ASSIGN_OR_RETURN(ResidentPlan plan,
                          ResidentPlan::Create(device, stream, PlanProofs(geometry.k, strategy)));
    plans.push_back(std::move(plan));
  }
  FK20_ASSIGN_OR_RETURN(table.entries, device.Allocate<Affine>(Table::Entries(table.width)));
  return BuildTable(device, stream, setup, geometry, table);
}

const ResidentPlan& Resident::PlanFor(uint32_t blobs) const {
  return *std::ranges::min_element(
      plans, {}, [&](const ResidentPlan& plan) { return plan.Time(shape, blobs); });
}

uint32_t Resident::BatchSize() const {
  constexpr double kProductsPerEntry = 9.3, kProductsPerDoubling = 6.9;
  constexpr double kProductsPerButterfly = 1420;  // Stage 4's plans come to this many k log k.
  const double products = 2 * kBases * WindowCount(table.width) * kProductsPerEntry +
                          2 * geometry.k * kHalfBits * kProductsPerDoubling +
                          geometry.k * std::countr_zero(geometry.k) * kProductsPerButterfly;
  const auto blobs = static_cast<uint32_t>(shape.threads * shape.products_per_batch / products);
  // The caps bound a lane's memory. A scaling's row has two items for each blob.
  const uint32_t most = shape.warp > 1 ? 256 : 48, step = std::max(shape.warp / 2, 1U);
  return std::clamp(blobs / step * step, step, most);
}

}  // namespace fk20
