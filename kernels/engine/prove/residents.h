#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "kernels/base/status.h"
#include "kernels/device/arena.h"
#include "kernels/engine/prove/resident.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {

// A Resident for each cell size, and their memory. Nothing in it changes once it is made.
struct Residents {
  // With the quickest combs that fit the budget. Their tables are built only if there is a setup,
  // and a GPU is still at that on return: the host may prepare the rest, and then must AwaitTables.
  static Result<std::unique_ptr<const Residents>> Create(Device& device, ThreadPool& pool,
                                                         std::span<const uint32_t> cell_sizes,
                                                         size_t budget_bytes,
                                                         const TrustedSetup* setup,
                                                         const HostCommitter& host_committer = {});

  Status AwaitTables() const { return builder ? builder->Wait() : Status(); }
  size_t table_bytes() const;

  Arena memory;
  std::unique_ptr<Stream> builder;  // It ends before the memory that it writes.
  RootTables roots;
  std::map<uint32_t, Resident> by_cell_size;
};

}  // namespace fk20
