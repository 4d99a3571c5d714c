#include "kernels/engine/prove/residents.h"

#include <utility>

#include "kernels/engine/prove/comb_choice.h"

namespace fk20 {

Result<std::unique_ptr<const Residents>> Residents::Create(Device& device, ThreadPool& pool,
                                                           std::span<const uint32_t> cell_sizes,
                                                           size_t budget_bytes,
                                                           const TrustedSetup* setup,
                                                           const HostCommitter& host_committer) {
  FK20_ASSIGN_OR_RETURN(const auto combs, ChooseCombs(cell_sizes, budget_bytes));
  std::unique_ptr<Residents> all(new Residents{Arena(device)});
  if (setup != nullptr) {
    FK20_ASSIGN_OR_RETURN(all->builder, device.NewStream(Urgency::kNormal));
  }
  FK20_ASSIGN_OR_RETURN(const auto stream, device.NewStream(Urgency::kNormal));
  FK20_ASSIGN_OR_RETURN(all->roots, CopyRoots(all->memory, *stream));
  for (const Comb& comb : combs) {
    FK20_ASSIGN_OR_RETURN(Resident one, Resident::Create(all->memory, *stream, all->roots, comb));
    if (setup != nullptr) {
      FK20_RETURN_IF_ERROR(one.BuildTable(all->memory, *all->builder, *setup));
      FK20_RETURN_IF_ERROR(one.CompilePlans(all->memory, *stream, pool));
    }
    one.host_committer = host_committer;
    all->by_cell_size.emplace(comb.l, std::move(one));
  }
  FK20_RETURN_IF_ERROR(stream->Wait());
  return all;
}

size_t Residents::table_bytes() const {
  size_t total = 0;
  for (const auto& [size, resident] : by_cell_size) total += resident.table.comb.table_bytes();
  return total;
}

}  // namespace fk20
