#include "client/c/boundary.h"

#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string_view>

namespace fk20::library {
namespace {

static_assert(static_cast<int>(Refusal::Kind::kSetup) == FK20_FAULT_SETUP &&
              static_cast<int>(Refusal::Argument::kY) == FK20_ARGUMENT_Y);

struct LastFailure {
  const char* text = "";
  Refusal refusal;
};

// glibc would allocate a loaded library's thread-local memory on first use, which may be when an
// exception is thrown, and abort if that failed. This model has it set aside at the load instead,
// from a small reserve. So the text lies elsewhere.
#ifdef __GLIBC__
[[gnu::tls_model("initial-exec")]]
#endif
constinit thread_local LastFailure last_failure;

// Each thread's buffer for the text. The C library frees it, so a thread that ends runs none of
// this library's code.
pthread_key_t text_key;
const bool has_text_key = pthread_key_create(&text_key, std::free) == 0;

const char* Describe(const Refusal& refusal) {
  const bool proof = refusal.argument == Refusal::Argument::kProofs;
  switch (refusal.kind) {
    case Refusal::Kind::kNone:
      return "out of memory";
    case Refusal::Kind::kNull:
      return "a pointer is NULL, or no setup is loaded";
    case Refusal::Kind::kElement:
      return refusal.argument == Refusal::Argument::kZ   ? "the point is not below the modulus"
             : refusal.argument == Refusal::Argument::kY ? "the value is not below the modulus"
                                                         : "an element is not below the modulus";
    case Refusal::Kind::kPoint:
      return proof ? "the proof is not a point of G1" : "the commitment is not a point of G1";
    default:
      return "the input is malformed";
  }
}

// If there is no room for the text, a plainer one stands in for it.
C_KZG_RET Fail(C_KZG_RET code, std::string_view text, const Refusal& refusal = {}) {
  constexpr size_t kRoom = 512;
  FailWith(refusal);
  if (!has_text_key) return code;
  auto* buffer = static_cast<char*>(pthread_getspecific(text_key));
  if (buffer == nullptr) {
    buffer = static_cast<char*>(std::malloc(kRoom));
    if (buffer == nullptr || pthread_setspecific(text_key, buffer) != 0) {
      std::free(buffer);
      return code;
    }
  }
  buffer[text.copy(buffer, kRoom - 1)] = '\0';
  last_failure.text = buffer;
  return code;
}

}  // namespace

C_KZG_RET Guard(FunctionRef<Status()> body) noexcept {
  const Uncancellable uncancellable;
  try {
    const Status status = body();
    if (status.ok()) return C_KZG_OK;
    const C_KZG_RET code = status.code() == Code::kInvalidArgument     ? C_KZG_BADARGS
                           : status.code() == Code::kResourceExhausted ? C_KZG_MALLOC
                                                                       : C_KZG_ERROR;
    return Fail(code, status.message(), status.refusal());
  } catch (const std::bad_alloc&) {
    return Fail(C_KZG_MALLOC, "out of memory");
  } catch (const std::exception& exception) {
    return Fail(C_KZG_ERROR, exception.what());
  }
}

C_KZG_RET FailWith(const Refusal& refusal) noexcept {
  last_failure = {Describe(refusal), refusal};
  return C_KZG_BADARGS;
}

const char* LastError() { return last_failure.text; }

Fk20Refusal LastRefusal() {
  const auto [kind, argument, index, element] = last_failure.refusal;
  return {static_cast<uint32_t>(kind), static_cast<uint32_t>(argument), index, element};
}

}  // namespace fk20::library
