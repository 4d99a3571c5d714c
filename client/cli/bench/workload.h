// What fk20 bench sends, and how it tells that the answers are right.
#pragma once

#include <cstddef>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/flags/settings.h"
#include "client/client.h"

namespace fk20::cli {

// Calls that go round and round some random blobs. Any thread may use it.
class Workload {
 public:
  // Only Send is timed.
  class Call {
   public:
    virtual ~Call() = default;
    virtual absl::Status Send(const client::Client& client, const client::CallOptions& options) = 0;
    // After a Send that succeeded.
    virtual void Compare() = 0;
  };

  // To recover or verify takes cells and proofs, which `client` computes now. `settings` must
  // outlive the workload.
  static absl::StatusOr<std::unique_ptr<Workload>> Create(const client::Client& client,
                                                          const Settings& settings);
  virtual ~Workload() = default;

  virtual std::unique_ptr<Call> Prepare(size_t call) = 0;

  // After the last call: DATA_LOSS if an answer was wrong. `local` verifies the results of some
  // blobs, and `verified_blobs` gets their number.
  virtual absl::Status Check(const client::Client& local, size_t& verified_blobs) = 0;
};

}  // namespace fk20::cli
