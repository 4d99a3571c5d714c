// The one engine, for any device.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "kernels/base/status.h"
#include "kernels/base/thread_pool.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/device.h"
#include "kernels/engine/prove/residents.h"
#include "kernels/engine/prove/starter_tables.h"
#include "kernels/engine/runtime/lanes.h"
#include "kernels/engine/runtime/views.h"
#include "kernels/engine/verify/judge.h"
#include "kernels/engine/verify/pairing_check.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {

struct Hardware {
  std::string kind;
  std::shared_ptr<ThreadPool> pool;
  std::unique_ptr<Device> device;
  int concurrency = 1;
  size_t default_table_bytes = 0;
  const CpuCode* verifies_on_host = nullptr;  // With this, and not on the device.
};

// This machine's cores. Fails if it lacks the instructions that `options` asks for.
Result<Hardware> CpuHardware(const EngineOptions& options);

// The methods are those of Engine in kernels/engine.h, which describes them. Any thread may call
// them. A call may run out of memory, as std::bad_alloc or kResourceExhausted, and the next is none
// the worse for it.
class Pipeline {
 public:
  // Builds the tables and runs the self-test before it returns, unless the tables are lazy.
  static Result<std::unique_ptr<Pipeline>> Start(Hardware hardware,
                                                 std::shared_ptr<const TrustedSetup> setup,
                                                 const EngineOptions& options);
  // On this machine's cores, with lazy tables that only BuildTables builds. Until then it proves
  // with what starter_tables.h has.
  static Result<std::unique_ptr<Pipeline>> StartSmall(Hardware hardware,
                                                      std::shared_ptr<const TrustedSetup> setup,
                                                      EngineOptions options);

  const EngineInfo& info() const { return info_; }
  BatchLimits Limits(uint32_t cell_size) const;
  // Of the tables that have been built.
  size_t table_bytes() const;
  bool has_full_tables() const { return tables_ != nullptr; }

  // Builds lazy tables now. If there is no room for them, it makes do with smaller ones.
  Status BuildTables();
  // For a forked child, before any call: uses the tables of its parent's pipeline, if they were
  // finished. That one has the same setup and options, and is never destroyed.
  void InheritTables(const Pipeline& parent);

  ResultForEach<ProveResult> Prove(std::span<const ProveView> items, Source source,
                                   uint32_t cell_size, Urgency urgency);
  ResultForEach<Opening> Open(std::span<const OpenView> items, Urgency urgency);

  Findings VerifyCells(std::span<const CellsView> batches, uint32_t cell_size,
                       Urgency urgency) const;
  Findings VerifyBlobs(std::span<const BlobView> claims, Urgency urgency,
                       Scope scope = Scope::kEach) const;
  Findings VerifyOpenings(std::span<const Opening> openings, Urgency urgency) const;

  bool verifies_on_host() const { return hardware_.verifies_on_host != nullptr; }
  // Only for one that does not.
  Result<std::string> SumPoints(std::span<const WeightedPoints> lists, Urgency urgency) const;

 private:
  enum class Need : uint8_t { kNoMsm, kCommitments, kCellProofs };

  static Need NeedOf(const ProveView& item);

  Pipeline(Hardware hardware, std::shared_ptr<const TrustedSetup> setup);

  Status Prepare(const EngineOptions& options);
  Status CheckResident(uint32_t cell_size) const;
  // Runs the self-test on them, and puts them to use if they pass.
  Status Adopt(std::unique_ptr<const Residents> tables);
  Result<std::shared_ptr<const Residents>> ResidentsFor(Need need);

  const Hardware hardware_;
  const std::shared_ptr<const TrustedSetup> setup_;
  const PairingCheck pairing_check_;
  EngineInfo info_;
  size_t table_budget_ = 0;
  Arena judges_memory_;
  std::unique_ptr<const Residents> bare_;  // If the tables are lazy: for calls that need none.

  std::atomic<bool> starts_small_ = false;  // Until the full tables have had their self-test.
  StarterTables starter_;

  std::mutex building_;
  std::unique_ptr<const Residents> built_;  // Guarded by building_.
  Status unfit_;                            // The self-test's failure. Guarded by building_.
  std::atomic<const Residents*> tables_ = nullptr;

  std::unique_ptr<Lanes> lanes_;
  std::unique_ptr<Judge> judge_;
};

}  // namespace fk20
