#include "client/remote/guest.h"

#include <grpc/event_engine/event_engine.h>
#include <grpc/grpc.h>
#include <openssl/crypto.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/str_cat.h"
#include "kernels/base/thread.h"
#include "kernels/status_macros.h"

namespace fk20::client {
namespace {

const pid_t kOwner = getpid();

absl::Status Lacks(size_t count, std::string_view what) {
  return absl::ResourceExhaustedError(
      absl::StrCat("gRPC needs ", count, what, ", which this process cannot have"));
}

// Takes as much as gRPC will, with some to spare, and gives it back.
absl::Status CheckRoom() {
  constexpr size_t kDescriptors = 16, kOtherThreads = 6;
  constexpr size_t kMibPerThread = 80;  // Its stack, and its arena of glibc's.
  const size_t threads = std::clamp<long>(sysconf(_SC_NPROCESSORS_CONF), 4, 16) + kOtherThreads;

  const size_t bytes = threads * kMibPerThread << 20;
  void* const space = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (space == MAP_FAILED) return Lacks(bytes >> 20, " MiB of address space");
  munmap(space, bytes);

  std::vector<int> descriptors(kDescriptors);
  for (int& descriptor : descriptors) descriptor = eventfd(0, EFD_CLOEXEC);
  for (const int descriptor : descriptors) close(descriptor);
  if (std::ranges::min(descriptors) < 0) return Lacks(kDescriptors, " descriptors");

  std::mutex gate;
  std::vector<std::unique_ptr<Thread>> started;
  const std::lock_guard shut(gate);
  while (started.size() < threads) {
    started.push_back(Thread::TryStart([&] { const std::lock_guard passing(gate); }));
    if (started.back() == nullptr) return Lacks(threads, " threads");
  }
  return absl::OkStatus();
}

// These copies of OpenSSL and Abseil are the plug-in's own, so the host's are not affected.
[[gnu::constructor]] void QuietenDependencies() {
  // Another copy of the plug-in has done it, and Abseil allows it only once.
  if (absl::StderrThreshold() == absl::LogSeverityAtLeast::kFatal) return;
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
}

}  // namespace

absl::Status StartGrpcAsGuest() {
  if (kOwner != getpid()) {
    return absl::FailedPreconditionError("this process was forked from one that had started gRPC");
  }
  static std::mutex mutex;
  static std::shared_ptr<grpc_event_engine::experimental::EventEngine> engine;
  const std::lock_guard lock(mutex);
  if (engine != nullptr) return absl::OkStatus();
  FK20_RETURN_IF_ERROR(CheckRoom());
  const SignalsBlocked inherited;
  grpc_init();
  engine = grpc_event_engine::experimental::GetDefaultEventEngine();
  return absl::OkStatus();
}

}  // namespace fk20::client

// The host may exit while its threads, or gRPC's, are still in the plug-in. So the linker sends
// here the requests to destroy static objects at exit, and they are never destroyed.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }

// Generated messages register their descriptors when they are loaded, and protobuf aborts if it
// gets the same ones twice. Two copies of the plug-in share one protobuf, and neither needs
// reflection, so the linker sends those calls here.
extern "C" void __wrap__ZN6google8protobuf8internal14AddDescriptorsEPKNS1_15DescriptorTableE(
    const void*) {}
