// One node's Beacon API. Any thread may use it.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/beacon/http.h"
#include "client/formats/reader.h"

namespace fk20::cli {

// What the node does not have is NOT_FOUND, and a reply that cannot be read INVALID_ARGUMENT. An
// outage and refused credentials have the codes that fk20d's would. Each message names the node.
class Node {
 public:
  // `timeout` is for each request, with its retries.
  Node(std::unique_ptr<Http> http, absl::Duration timeout, std::stop_token stop)
      : http_(std::move(http)), timeout_(timeout), stop_(std::move(stop)) {}

  const std::string& name() const { return http_->name(); }

  // `id` is a slot, "head" or "finalized".
  absl::StatusOr<formats::Commitments> Block(const std::string& id);

  // All of a block's blobs, in its order.
  absl::StatusOr<std::vector<formats::Draft>> Blobs(const formats::Commitments& block);

  // Appends the columns that it holds, unchecked. Those before an error stay.
  absl::Status Columns(const formats::Commitments& block, std::vector<formats::Column>& columns);

 private:
  absl::StatusOr<HttpReply> Get(const std::string& path, size_t most_bytes, bool only_json = false);
  absl::Status Failure(const HttpReply& reply) const;
  absl::Status Named(const absl::Status& status) const;
  absl::Status AwaitTurn(absl::Time deadline);
  void Pause(absl::Duration pause);

  template <typename Wanted>
  absl::Status GetList(std::string_view path, const formats::Commitments& block, size_t ssz_bytes,
                       formats::Format ssz, std::vector<Wanted>& list);

  const std::unique_ptr<Http> http_;
  const absl::Duration timeout_;
  const std::stop_token stop_;

  std::mutex mutex_;
  absl::Time paused_until_ = absl::InfinitePast();  // For all requests. Guarded by mutex_.
};

}  // namespace fk20::cli
