// GET requests to one base URL, over libcurl. Any thread may use it.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace fk20::cli {

struct HttpOptions {
  std::vector<std::string> headers;
  std::string authorities;  // PEM, or empty for the system's.
  absl::Duration stall;
};

struct HttpRequest {
  std::string path;
  std::string_view accept;
  size_t most_bytes;
  absl::Duration timeout;
  std::stop_token stop;
};

struct HttpReply {
  long status = 0;
  std::string content_type;
  std::string body;
  absl::Duration retry_after;
};

class Http {
 public:
  static absl::StatusOr<std::unique_ptr<Http>> Create(const std::string& url, HttpOptions options);

  // The scheme, the host and the port. The rest of a URL may hold a key.
  const std::string& name() const { return name_; }

  // A server's text, without the keys that it was sent.
  std::string Redact(std::string_view text) const;

  // One try, which follows no redirect. UNAVAILABLE is worth another, and DEADLINE_EXCEEDED is a
  // stall. A reply that is too long is INVALID_ARGUMENT, and a mistake in TLS FAILED_PRECONDITION.
  absl::StatusOr<HttpReply> Get(const HttpRequest& request);

 private:
  using Handle = std::unique_ptr<void, void (*)(void*)>;

  explicit Http(HttpOptions options) : options_(std::move(options)) {}

  Handle TakeHandle();

  const HttpOptions options_;
  std::string name_;
  std::string base_, query_;  // What stands before a request's path, and after it.
  std::vector<std::string> secrets_;

  std::mutex mutex_;
  std::vector<Handle> idle_;  // Each keeps its connection. Guarded by mutex_.
};

}  // namespace fk20::cli
