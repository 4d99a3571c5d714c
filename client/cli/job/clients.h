// The clients that the flags ask for.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/flags/settings.h"
#include "client/client.h"
#include "client/remote.h"
#include "kernels/setup/setup.h"

namespace fk20::cli {

// Any thread may use it.
class Clients {
 public:
  // Reads the files that the flags name. Nothing connects or starts before the first call.
  static absl::StatusOr<std::unique_ptr<Clients>> Create(const Settings& settings);

  const client::RemoteOptions& remote_options() const { return remote_options_; }

  // This CPU's engine for a cell size. Each size that is used starts one.
  client::Client Local(uint32_t cell_size);

  // The server's client or the local one, with --fallback and --verify applied.
  client::Client For(uint32_t cell_size);

  // Names the server in an error that came from it.
  absl::Status Explain(const absl::Status& status) const;

  // A reply's results. Remembers where they came from, and reports the first use of the fallback.
  template <typename T>
  absl::StatusOr<std::vector<T>> Take(client::Client::Result<T> reply) {
    if (!reply.ok()) return Explain(reply.status());
    Note(reply->origin, reply->fallback_cause);
    return std::move(reply->results);
  }

  // Where the results so far came from, if there are any: " on 127.0.0.1:50051 and on this CPU".
  std::string Origins();

 private:
  explicit Clients(const Settings& settings) : settings_(settings) {}

  void Note(client::Origin origin, const absl::Status& fallback_cause);

  const Settings& settings_;
  std::shared_ptr<const Setup> setup_;  // Null for mainnet's.
  client::RemoteOptions remote_options_;
  std::optional<client::Client> remote_;

  std::mutex mutex_;                                    // Guards the rest.
  std::map<uint32_t, client::Client> local_, guarded_;  // By cell size.
  bool used_server_ = false;
  bool used_cpu_ = false;
  bool reported_fallback_ = false;
};

}  // namespace fk20::cli
