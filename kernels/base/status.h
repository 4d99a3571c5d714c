// The core's errors, as values. The one exception that it throws in earnest is std::bad_alloc,
// which leaves every object sound.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "kernels/base/early_return.h"
#include "kernels/base/text.h"

namespace fk20 {

// These have the numbers and the meanings of gRPC's.
enum class Code : uint8_t {
  kOk = 0,
  kInvalidArgument = 3,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
};

// Why input is malformed, as data. The numbers are those of fk20.h, which describes them.
struct Refusal {
  enum class Kind : uint8_t {
    kNone,
    kNull,
    kCount,
    kElement,
    kPoint,
    kIndexRange,
    kIndexOrder,
    kInconsistent,
    kSetup,
  };
  enum class Argument : uint8_t { kNone, kBlobs, kCells, kIndices, kCommitments, kProofs, kZ, kY };

  Kind kind = Kind::kNone;
  Argument argument = Argument::kNone;
  size_t index = 0, element = 0;

  bool operator==(const Refusal&) const = default;
};

class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Code code, std::string message, Refusal refusal = {})
      : code_(code), message_(std::move(message)), refusal_(refusal) {}

  bool ok() const { return code_ == Code::kOk; }
  Code code() const { return code_; }
  const std::string& message() const { return message_; }
  const Refusal& refusal() const { return refusal_; }

  // Keeps the first error.
  void Update(Status later) {
    if (ok()) *this = std::move(later);
  }

 private:
  Code code_ = Code::kOk;
  std::string message_;
  Refusal refusal_;
};

// The message is the parts, as `Cat` joins them.
template <typename... Parts>
Status Error(Code code, const Parts&... parts) {
  return {code, Cat(parts...)};
}
template <typename... Parts>
Status Invalid(const Parts&... parts) {
  return Error(Code::kInvalidArgument, parts...);
}
template <typename... Parts>
Status Refuse(Refusal refusal, const Parts&... parts) {
  return {Code::kInvalidArgument, Cat(parts...), refusal};
}

// For our own bugs. It throws, so that a host of libfk20 gets an error and lives.
inline void Require(bool holds, const char* otherwise = "fk20 has broken one of its own rules") {
  if (!holds) throw std::logic_error(otherwise);
}

// A value, or the error that stands in its place.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result() : status_(Code::kInternal, "no result") {}
  // NOLINTBEGIN(google-explicit-constructor)
  Result(Status error) : status_(std::move(error)) { Require(!status_.ok()); }
  Result(T&& value) : value_(std::move(value)) {}
  template <std::convertible_to<T> U>
  Result(U&& value) : value_(std::forward<U>(value)) {}
  // NOLINTEND(google-explicit-constructor)

  bool ok() const { return value_.has_value(); }
  const Status& status() const& { return status_; }
  Status status() && { return std::move(status_); }

  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

  // For what cannot fail.
  T value() && {
    Require(ok(), status_.message().c_str());
    return *std::move(value_);
  }

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace fk20
