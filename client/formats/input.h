// A stream of bytes that can be looked into before it is consumed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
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

  // `size` is that of all the source's bytes, if it is known.
  explicit Input(Source source, std::optional<uint64_t> size = std::nullopt)
      : source_(std::move(source)), size_(size) {}
  explicit Input(std::string bytes) : buffer_(std::move(bytes)) {}

  static Input Failing(absl::Status cause) {
    return Input([cause = std::move(cause)](std::string&) { return cause; });
  }

  // The next `size` bytes, or all that remain. The view lasts until the next Peek.
  std::string_view Peek(size_t size) {
    if (buffer_.size() - start_ < size) Fill(size);
    return std::string_view(buffer_).substr(start_, size);
  }

  // The same, but it stops after a line feed, and so never waits for a pipe's next line.
  std::string_view PeekLine(size_t size) {
    for (size_t seen = 0;;) {
      if (Peek(seen + 1).size() == seen) return Peek(seen);
      const std::string_view bytes = PeekSome().substr(0, size);
      const size_t end = bytes.find('\n', seen);
      if (end != std::string_view::npos) return bytes.substr(0, end + 1);
      if (bytes.size() == size) return bytes;
      seen = bytes.size();
    }
  }

  // All that has arrived, which is nothing only at the end. A zero byte follows the view.
  std::string_view PeekSome() {
    Peek(1);
    return std::string_view(buffer_).substr(start_);
  }

  // Consumes bytes that have been peeked at.
  void Skip(size_t size) {
    start_ += size;
    if (size_) *size_ -= std::min<uint64_t>(*size_, size);
  }

  // Consumes what PeekSome gives, and appends it to `bytes`: without a copy, if that is empty.
  void MoveSome(std::string& bytes) {
    const std::string_view some = PeekSome();
    const bool whole = start_ == 0;
    Skip(some.size());
    if (whole && bytes.empty()) {
      bytes.swap(buffer_);
      start_ = 0;
    } else {
      bytes += some;
    }
  }

  // How many bytes remain, if that is known without reading them.
  std::optional<uint64_t> SizeLeft() const { return source_ ? size_ : buffer_.size() - start_; }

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
  std::optional<uint64_t> size_;
  std::string buffer_;
  size_t start_ = 0;
  absl::Status status_;
};

// An input's own failure explains whatever its reader made of the early end.
inline absl::Status FirstCause(const Input& input, const absl::Status& reader_status) {
  return input.status().ok() ? reader_status : input.status();
}

template <typename... Args>
absl::Status BadInput(const absl::FormatSpec<Args...>& format, const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

}  // namespace fk20::formats
