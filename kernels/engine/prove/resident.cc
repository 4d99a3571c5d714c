#include "kernels/engine/prove/resident.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/base/status.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/engine/prove/comb_choice.h"
#include "kernels/plan/fk20_maps.h"

namespace fk20 {
namespace {

std::vector<G1> ToProjective(std::span<const blst_p1_affine> points) {
  std::vector<G1> result;
  result.reserve(points.size());
  for (const blst_p1_affine& point : points) result.push_back(G1::FromAffine(FromBlst(point)));
  return result;
}

// The points of the MSMs' terms, as [msm][l].
Result<const G1*> FindTerms(Arena& arena, Stream& stream, const TrustedSetup& setup,
                            Geometry geometry) {
  if (const auto known = setup.EmbeddedBases(geometry.l); !known.empty()) {
    FK20_ASSIGN_OR_RETURN(const G1* const terms, arena.Copy<G1>(stream, ToProjective(known)));
    return terms;
  }
  // The setup is [k][l] already: a column of the plan's slots for each row.
  FK20_ASSIGN_OR_RETURN(const ResidentPlan plan,
                        ResidentPlan::Create(arena, stream, PlanBases(geometry.k)));
  FK20_ASSIGN_OR_RETURN(G1* const slots, arena.Allocate<G1>(size_t{plan.slots()} * geometry.l));
  const std::vector<G1> powers = ToProjective(setup.g1());
  stream.Upload(slots, powers.data(), powers.size() * sizeof(G1));
  return plan.Run(stream, slots, geometry.l);
}

// From the fewest layers to the least work. Where work is what counts, so does the commitment's.
constexpr struct {
  Strategy strategy;
  bool commits = true;
} kPlans[] = {{{.toom_radix = 4}},
              {{.toom_radix = 4, .splits = true}},
              {{.toom_radix = 8, .splits = true}},
              {{.toom_radix = 16, .splits = true}},
              {{.toom_radix = 16, .splits = true}, /*commits=*/false}};

size_t BestPlan(const Resident& resident, uint32_t blobs, bool commits) {
  const std::vector<ResidentPlan>& plans = resident.plans;
  // A full batch's neighbours use the time between its layers.
  if (resident.IsNearlyFull(blobs)) return plans.size() - (commits ? 2 : 1);
  const auto quickest = std::ranges::min_element(plans, {}, [&](const ResidentPlan& plan) {
    const bool unfit = plan.outputs() < 2 * resident.geometry.k + commits;
    return std::pair(unfit, plan.Time(resident.shape, blobs));
  });
  return quickest - plans.begin();
}

}  // namespace

Result<RootTables> CopyRoots(Arena& arena, Stream& stream) {
  RootTables roots;
  FK20_ASSIGN_OR_RETURN(roots.forward, arena.Copy(stream, Roots()));
  FK20_ASSIGN_OR_RETURN(roots.inverse, arena.Copy(stream, InverseRoots()));
  return roots;
}

Result<Resident> Resident::Create(Arena& arena, Stream& stream, const RootTables& roots,
                                  const Comb& comb) {
  Resident resident = {arena.device().shape(), roots, Geometry::ForCellSize(comb.l), {comb}};
  const uint32_t k = resident.geometry.k;
  std::vector<CombFactor> factors;
  for (const Fr& inverse : InverseRoots().first(2 * k))
    factors.push_back(CombFactor::Of(inverse.Half()));
  FK20_ASSIGN_OR_RETURN(resident.proof_factors, arena.Copy<CombFactor>(stream, factors));
  factors.assign(k, CombFactor::Of(Fr::FromInteger(k).Inverse()));
  FK20_ASSIGN_OR_RETURN(resident.commitment_factors, arena.Copy<CombFactor>(stream, factors));
  return resident;
}

Status Resident::BuildTable(Arena& arena, Stream& stream, const TrustedSetup& setup) {
  const Comb& comb = table.comb;
  FK20_ASSIGN_OR_RETURN(table.entries, arena.Allocate<Affine>(comb.table_bytes() / sizeof(Affine)));
  FK20_ASSIGN_OR_RETURN(const G1* const terms, FindTerms(arena, stream, setup, geometry));
  FK20_ASSIGN_OR_RETURN(CombBase* const bases,
                        arena.Allocate<CombBase>(size_t{kTerms} * comb.teeth));
  stream.Launch(CutTeeth{comb, terms, bases});
  stream.Launch(SeedTable{table, bases});
  for (uint32_t bit = 0; bit + 1 < comb.group(0).bases; ++bit) {
    stream.Launch(ExtendTable{table, bases, bit});
  }
  return Status();
}

Status Resident::CompilePlans(Arena& arena, Stream& stream, ThreadPool& pool) {
  std::vector<Plan> compiled(std::size(kPlans));
  pool.ForEach(compiled.size(), [&](size_t i) {
    compiled[i] = PlanProofs(geometry.k, kPlans[i].strategy, kPlans[i].commits);
  });
  for (const Plan& plan : compiled) {
    FK20_ASSIGN_OR_RETURN(ResidentPlan copy, ResidentPlan::Create(arena, stream, plan));
    plans.push_back(std::move(copy));
  }
  for (uint32_t blobs = 0; blobs <= BatchSize(); ++blobs) {
    best_plans.push_back({BestPlan(*this, blobs, false), BestPlan(*this, blobs, true)});
  }
  return Status();
}

uint32_t Resident::BatchSize() const {
  constexpr double kProductsPerButterfly = 1140;  // A full batch's plan is at most so many k log k.
  const double products = ProductsPerBlob(table.comb) +
                          geometry.k * std::countr_zero(geometry.k) * kProductsPerButterfly;
  const auto blobs = static_cast<uint32_t>(shape.threads * shape.products_per_batch / products);
  // The caps bound a lane's memory. A scaling's row has two items for each blob.
  const uint32_t most = shape.warp > 1 ? 256 : 48, step = std::max(shape.warp / 2, 1U);
  return std::clamp(blobs / step * step, step, most);
}

}  // namespace fk20
