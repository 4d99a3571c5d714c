#pragma once

#include "absl/status/status.h"

namespace fk20 {

// One caller's counts. It outlives the caller's calls, and any thread may use it.
class Account {
 public:
  virtual void AddCall() = 0;
  virtual void AddBlobs(double blobs) = 0;
  // Of a call, or of a stream's job. Only a refusal counts.
  virtual void AddOutcome(absl::StatusCode code) = 0;

 protected:
  ~Account() = default;
};

}  // namespace fk20
