#include "kernels/engine/prove/starter_tables.h"

#include <utility>
#include <vector>

#include "kernels/curve/blst_interop.h"
#include "kernels/engine/prove/comb_choice.h"

namespace fk20 {

HostCommitter CommitByBuckets(const TrustedSetup& setup, const CpuCode& code, ThreadPool& pool) {
  return [&](const Fr* coefficients, uint32_t blobs, G1* commitments) {
    pool.ForEach(blobs, [&](size_t blob) {
      std::vector<Multiple> terms;
      terms.reserve(kElementsPerBlob);
      for (const Fr& each : std::span(coefficients + blob * kElementsPerBlob, kElementsPerBlob)) {
        terms.push_back({FromBlst(setup.g1()[terms.size()]), SplitScalar::From(each)});
      }
      commitments[blob] = code.SumMultiples(terms);
    });
  };
}

Result<std::shared_ptr<const Residents>> StarterTables::Get(Device& device, ThreadPool& pool,
                                                            std::span<const uint32_t> cell_sizes,
                                                            const TrustedSetup& setup) {
  const std::lock_guard lock(mutex_);
  if (tables_ == nullptr && !retired_) {
    FK20_ASSIGN_OR_RETURN(
        auto tables,
        Residents::Create(device, pool, cell_sizes, cell_sizes.size() * kLeastTableBytes, &setup));
    FK20_RETURN_IF_ERROR(tables->AwaitTables());
    tables_ = std::move(tables);
    bytes_ = tables_->table_bytes();
    finished_ = tables_.get();
  }
  return tables_;
}

void StarterTables::Retire() {
  const std::lock_guard lock(mutex_);
  retired_ = true;
  finished_ = nullptr;
  bytes_ = 0;
  tables_.reset();
}

void StarterTables::Inherit(const StarterTables& parent) {
  finished_ = parent.finished_.load();
  tables_ = {std::shared_ptr<void>(), finished_.load()};
  bytes_ = tables_ != nullptr ? tables_->table_bytes() : 0;
}

}  // namespace fk20
