// Where each kind of call goes: the policy of libfk20, and so of every wrapper around it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/c/settings.h"
#include "client/client.h"
#include "kernels/setup/setup.h"

namespace fk20::library {

enum class Work : uint8_t {
  kProving,    // Commitments and proofs, from a blob or from its cells.
  kVerifying,  // Blobs and cells.
  kLocal,      // What is faster here, or must never depend on another machine.
};

struct Counts {
  std::atomic<uint64_t> service, local, fallback, outages;
};
Counts& ProcessCounts();

// Writes one line to stderr.
void Say(std::string_view text);

// It belongs to the process that made it. Any thread may use it.
class Router {
 public:
  // Settings that cannot be right draw a line on stderr, and the CPU does the work.
  static absl::StatusOr<std::unique_ptr<Router>> Create(const std::shared_ptr<const Setup>& setup,
                                                        const Variables& variables);

  // The results of `call(client, options)`.
  template <typename T, typename Call>
  absl::StatusOr<std::vector<T>> Run(Work work, Call call) {
    const client::Client& client = Choose(work);
    client::Client::Result<T> reply =
        call(client, &client == &local_ ? client::CallOptions() : options_);
    if (!reply.ok()) return reply.status();
    Count(reply->origin, reply->fallback_cause);
    return std::move(reply->results);
  }

 private:
  explicit Router(client::Client local) : local_(std::move(local)) {}

  absl::Status UseService(const Setup& setup, const Settings& settings);
  const client::Client& Choose(Work work);
  static void Count(client::Origin origin, const absl::Status& fallback_cause);

  const client::Client local_;
  std::optional<client::Client> guarded_service_;
  bool service_verifies_ = false;
  client::CallOptions options_;
  std::once_flag warming_;
};

}  // namespace fk20::library
