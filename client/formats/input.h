// A stream of bytes that can be looked into before it is consumed.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"

namespace fk20::formats {

// It holds only what has been peeked at and not skipped. A source that fails looks like one that
// ends, so whoever made the Input checks status() last, and lets it override any other result.
class Input {
 public:
  // Appends some more bytes to `buffer`, or none at the end.
  using Source = std::function<absl::Status(std::string& buffer)>;

  explicit Input(Source source) : source_(std::move(source)) {}
  explicit Input(std::string bytes) : buffer_(std::move(bytes)) {}

  // The next `size` bytes, or all that remain. The view lasts until the next Peek.
  std::string_view Peek(size_t size) {
    if (buffer_.size() - start_ < size) Fill(size);
    return std::string_view(buffer_).substr(start_, size);
  }

  // Consumes bytes that have been peeked at.
  void Skip(size_t size) { start_ += size; }

  bool AtEnd() { return Peek(1).empty(); }
  const absl::Status& status() const { return status_; }

 private:
  void Fill(size_t size) {
    if (!source_) return;
    buffer_.erase(0, start_);
    start_ = 0;
    while (source_ && buffer_.size() < size) {
      const size_t before = buffer_.size();
      status_ = source_(buffer_);
      if (!status_.ok() || buffer_.size() == before) source_ = nullptr;
    }
  }

  Source source_;  // Null once it has ended.
  std::string buffer_;
  size_t start_ = 0;
  absl::Status status_;
};

template <typename... Args>
absl::Status BadInput(const absl::FormatSpec<Args...>& format, const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

}  // namespace fk20::formats
