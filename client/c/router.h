// Where each job goes: the policy of libfk20, and so of every wrapper around it.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>

#include "client/c/breaker.h"
#include "client/c/counts.h"
#include "client/c/cpu.h"
#include "client/c/job.h"
#include "client/c/service.h"
#include "client/c/settings.h"
#include "kernels/reference/specification.h"

namespace fk20::library {

// It belongs to the process that made it. Any thread may use it.
class Router {
 public:
  // The settings must outlive it. With no `transport` it loads the plug-in. If the service cannot
  // be used, a line says so, and the CPU does the work. In a forked child, `parent` is the router
  // whose tables it shares.
  static Result<std::unique_ptr<Router>> Start(const std::shared_ptr<const TrustedSetup>& setup,
                                               const Settings& settings,
                                               const Fk20Transport* transport,
                                               const Router* parent);

  pid_t process() const { return process_; }
  // The service was given up for a lack of threads, memory or descriptors, which may pass.
  bool was_starved() const { return was_starved_; }

  // The job has been screened.
  Result<Answer> Run(Function function, const Job& job);

 private:
  Router(const TrustedSetup& setup, const Settings& settings);

  Status OpenService(const TrustedSetup& setup, const Fk20Transport* transport);
  Result<Answer> RunFast(const Job& job, Place& place);
  Result<Answer> RunBoth(Function function, const Job& job, Place& place);
  void Trip(Status cause);
  void Announce(const Status& cause) const;

  const pid_t process_;
  const Settings& settings_;
  const reference::Specification specification_;
  bool was_starved_ = false;
  std::unique_ptr<Cpu> cpu_;
  std::unique_ptr<Service> service_;  // Null if there is none.
  Breaker<Status> breaker_;
};

}  // namespace fk20::library
