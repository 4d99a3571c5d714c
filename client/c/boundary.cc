#include "client/c/boundary.h"

#include <openssl/crypto.h>

#include <new>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"

namespace fk20::library {
namespace {

// It has no destructor, so a thread that ends runs none of this library's code.
thread_local char last_error[256];

C_KZG_RET Fail(C_KZG_RET code, std::string_view cause) {
  last_error[cause.copy(last_error, sizeof(last_error) - 1)] = '\0';
  return code;
}

// These copies of OpenSSL and Abseil are the library's own, so the host's are not affected.
[[gnu::constructor]] void QuietenDependencies() {
  // Another copy of this library has done it, and Abseil allows it only once.
  if (absl::StderrThreshold() == absl::LogSeverityAtLeast::kFatal) return;
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
}

}  // namespace

C_KZG_RET Guard(absl::FunctionRef<absl::Status()> body) noexcept {
  try {
    const absl::Status status = body();
    if (status.ok()) return C_KZG_OK;
    if (absl::IsInvalidArgument(status)) return Fail(C_KZG_BADARGS, status.message());
    return Fail(absl::IsResourceExhausted(status) ? C_KZG_MALLOC : C_KZG_ERROR, status.message());
  } catch (const std::bad_alloc&) {
    return Fail(C_KZG_MALLOC, "out of memory");
  } catch (const std::exception& exception) {
    return Fail(C_KZG_ERROR, exception.what());
  }
}

}  // namespace fk20::library

const char* fk20_last_error() { return fk20::library::last_error; }

void fk20_get_counts(Fk20Counts* out) {
  const fk20::library::Counts& counts = fk20::library::ProcessCounts();
  *out = {counts.service, counts.local, counts.fallback, counts.outages};
}

// The host may exit while its threads, or ours, are still in the library. So the linker sends here
// the requests to destroy static objects at exit, and they are never destroyed.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }

// Generated messages register their descriptors when they are loaded, and protobuf aborts if it
// gets the same ones twice. Two copies of this library share one protobuf, and neither needs
// reflection, so the linker sends those calls here.
extern "C" void __wrap__ZN6google8protobuf8internal14AddDescriptorsEPKNS1_15DescriptorTableE(
    const void*) {}
