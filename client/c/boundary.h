// Where C meets C++: return codes, the text of the last error, and the second name of each
// function.
#pragma once

#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/c/context.h"
#include "client/c/fk20.h"

// Exports `name` as fk20_`name` too.
#define FK20_ALIAS(name) extern "C" [[gnu::alias(#name)]] decltype(name) fk20_##name

namespace fk20::library {

// What KZGSettings::handle points to.
using Handle = std::shared_ptr<Context>;

// Runs the body of an exported function. No exception leaves it.
C_KZG_RET Guard(absl::FunctionRef<absl::Status()> body) noexcept;

inline absl::Status RequirePointers(const auto*... pointers) {
  if ((... && (pointers != nullptr))) return absl::OkStatus();
  return absl::InvalidArgumentError("a pointer is NULL");
}

// The bytes of `count` values that lie back to back.
template <typename T>
std::string_view BytesOf(const T* values, size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

}  // namespace fk20::library
