#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "client/c/job.h"
#include "client/c/settings.h"
#include "client/c/table_growth.h"
#include "kernels/engine/pipeline.h"

namespace fk20::library {

// Jobs, done by the engine on this machine's cores. Any thread may use it.
class Cpu {
 public:
  // In a forked child, `parent` is the one whose tables it shares.
  static Result<std::unique_ptr<Cpu>> Start(const std::shared_ptr<const TrustedSetup>& setup,
                                            const Settings& settings, const Cpu* parent);
  ~Cpu();

  std::string_view isa() const { return code_->name(); }

  // The job has been screened.
  Result<Answer> Run(const Job& job);
  // Refuses a job whose commitments or proofs are no points, without doing it.
  Status ScreenPoints(const Job& job) const;

  // The job goes to the service, but the next like it may come here.
  void StandBy(const Job& job);

 private:
  Cpu() = default;

  Result<Answer> Compute(const Job& job);
  Result<Answer> Open(const Job& job);
  Result<Answer> Verify(const Job& job) const;
  void BuildTables();
  void CountTables();

  const CpuCode* code_ = nullptr;
  std::shared_ptr<ThreadPool> pool_;
  std::unique_ptr<Pipeline> pipeline_;
  std::mutex counting_;
  std::atomic<size_t> counted_table_bytes_ = 0;  // Written under counting_.
  std::optional<TableGrowth> growth_;
};

}  // namespace fk20::library
