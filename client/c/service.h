#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "client/c/cpu.h"
#include "client/c/job.h"
#include "client/c/settings.h"

namespace fk20::library {

// Jobs, done by fk20d, and checked as far as it is not trusted. Any thread may use it.
class Service {
 public:
  // `cpu` does the checking. It and the settings must outlive the service.
  static Result<std::unique_ptr<Service>> Open(const Fk20Transport& transport,
                                               const Settings& settings, const TrustedSetup& setup,
                                               Cpu& cpu);
  ~Service();

  // Whether such a job goes to the service at all.
  bool Takes(const Job& job) const;

  // The job has been screened, with its points. An answer that fails its check is DATA_LOSS. No
  // answer, and no error, means that there was one which cannot be checked.
  Result<std::optional<Answer>> Run(const Job& job, std::chrono::nanoseconds timeout) const;

  // Connects.
  Status Greet(std::chrono::nanoseconds timeout) const;

 private:
  Service(const Fk20Transport& transport, Trust trust, Cpu& cpu)
      : transport_(transport), trust_(trust), cpu_(cpu) {}

  Result<Answer> Ask(const Job& job, std::chrono::nanoseconds timeout) const;
  Status CheckCellProofs(const Job& job, Answer& answer) const;
  Status CheckBlobProofs(const Job& job, const Answer& answer) const;
  Status ExpectValid(const Job& claims, std::string_view what) const;

  const Fk20Transport& transport_;
  const Trust trust_;
  Cpu& cpu_;
  std::optional<void*> link_;
};

// As gRPC spells it: "UNAVAILABLE".
std::string_view NameOf(Code code);

}  // namespace fk20::library
