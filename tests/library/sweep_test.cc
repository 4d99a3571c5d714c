// Fails each allocation, mapping and thread creation of each operation in turn. Two count as the
// same if the same chain of calls leads to them, as in a loop. The call must give its right answer
// or C_KZG_MALLOC, and the library must go on working.
#define FK20_PREFIXED_SYMBOLS

#include <execinfo.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <new>
#include <tuple>

#include "client/c/fk20_transport.h"
#include "tests/library/operations.h"

namespace {

class Famine {
 public:
  // Runs `round` until it meets no place that has not failed yet, and returns how many have. If the
  // famine `lasts`, all that follows a failure in its round fails too. Only every `stride`th place
  // fails.
  size_t Sweep(bool lasts, const std::function<void()>& round, size_t stride = 1) {
    Reset(lasts, stride, /*forks=*/false);
    do {
      struck_ = false;
      round();
    } while (struck_ && !::testing::Test::HasFailure());
    return met_ / stride;
  }

  // The same for a round that is too long to repeat, and has one thread. It runs once, and each
  // place fails in a child process.
  size_t SweepInChildren(bool lasts, const std::function<void()>& round) {
    Reset(lasts, 1, /*forks=*/true);
    round();
    if (struck_) _exit(::testing::Test::HasFailure());
    EXPECT_EQ(failed_children_, 0);
    return met_;
  }

  C_KZG_RET During(const auto& call) {
    armed_ = true;
    const C_KZG_RET code = call();
    armed_ = false;
    return code;
  }

  bool struck() const { return struck_; }

  bool Strikes() {
    if (!armed_) return false;
    if (struck_) return lasts_;
    void* frames[32];
    const int depth = backtrace(frames, std::size(frames));
    // Recursion leads to no new place.
    std::sort(frames, frames + depth);
    size_t place = 1;
    std::for_each(frames, std::unique(frames, frames + depth),
                  [&](void* frame) { place = place * 1000003 ^ reinterpret_cast<size_t>(frame); });
    const std::lock_guard lock(mutex_);
    size_t slot = place % places_.size();
    while (places_[slot] != 0 && places_[slot] != place) slot = (slot + 1) % places_.size();
    if (places_[slot] == place || struck_) return false;
    places_[slot] = place;
    if (++met_ % stride_ != 0) return false;
    if (const pid_t child = forks_ ? fork() : 0) {
      int status = 0;
      failed_children_ += waitpid(child, &status, 0) != child || status != 0;
      return false;
    }
    return struck_ = true;
  }

 private:
  void Reset(bool lasts, size_t stride, bool forks) {
    std::tie(lasts_, stride_, forks_) = std::tuple(lasts, stride, forks);
    places_.fill(0);
    struck_ = false;
    met_ = failed_children_ = 0;
  }

  bool forks_ = false;
  size_t stride_ = 1, met_ = 0, failed_children_ = 0;
  std::atomic<bool> armed_ = false, struck_ = false, lasts_ = false;
  std::mutex mutex_;
  std::array<size_t, 1 << 16> places_ = {};
};

constinit Famine famine;

void* Allocate(size_t size, std::align_val_t alignment = std::align_val_t{16}) {
  void* memory = nullptr;
  if (famine.Strikes() || posix_memalign(&memory, static_cast<size_t>(alignment), size) != 0)
    throw std::bad_alloc();
  return memory;
}

}  // namespace

void* operator new(size_t size) { return Allocate(size); }
void* operator new[](size_t size) { return Allocate(size); }
void* operator new(size_t size, std::align_val_t alignment) { return Allocate(size, alignment); }
void* operator new(size_t size, const std::nothrow_t&) noexcept {
  return famine.Strikes() ? nullptr : std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t) noexcept { std::free(memory); }

extern "C" decltype(mmap) __real_mmap;
extern "C" void* __wrap_mmap(void* at, size_t size, int access, int flags, int file, off_t offset) {
  if (!famine.Strikes()) return __real_mmap(at, size, access, flags, file, offset);
  errno = ENOMEM;
  return MAP_FAILED;
}

extern "C" decltype(pthread_create) __real_pthread_create;
extern "C" int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                     void* (*body)(void*), void* argument) {
  return famine.Strikes() ? EAGAIN : __real_pthread_create(thread, attributes, body, argument);
}

namespace fk20::testing {
namespace {

using Variables = std::map<std::string, std::string>;

const LibraryCall& Named(std::string_view name) {
  return *std::ranges::find(LibraryCalls(), name, &LibraryCall::name);
}

// Returns whether it gave its answer.
bool ExpectAnswerOrMalloc(const LibraryCall& call, const KZGSettings& settings) {
  std::string out(call.answer.size(), '\x5a');
  const C_KZG_RET code = famine.During([&] { return call.make(&settings, out.data()); });
  if (code == C_KZG_MALLOC && famine.struck()) return false;
  EXPECT_EQ(code, call.code) << call.name << ": " << fk20_last_error();
  EXPECT_TRUE(out == call.answer) << call.name;
  return true;
}

class SweepTest : public ::testing::TestWithParam<bool> {
 protected:
  static size_t Sweep(const std::function<void()>& round) {
    return famine.Sweep(GetParam(), round);
  }

  const Variables threads_ = {{"FK20_THREADS", "3"}};
  const LibraryCall& commit_ = Named("Commit");
};

TEST_P(SweepTest, EachOperation) {
  const Library library(threads_);
  library.Grow();
  for (const LibraryCall& call : LibraryCalls()) {
    const size_t places = Sweep([&] { ExpectAnswerOrMalloc(call, library.settings); });
    EXPECT_EQ(places == 0, call.name.starts_with("VerifyOpening")) << call.name;
    RecordProperty(call.name, places);
  }
}

TEST_P(SweepTest, TheSecondOpinion) {
  const Library library({{"FK20_VERIFY", "both"}, {"FK20_THREADS", "1"}});
  for (const char* name : {"VerifyCells", "VerifyMalformed", "Extend"}) {
    EXPECT_GT(famine.SweepInChildren(GetParam(),
                                     [&] { ExpectAnswerOrMalloc(Named(name), library.settings); }),
              0);
  }
}

// With no table, with the starter's, and at last the one that builds the full tables.
TEST_P(SweepTest, TheFirstProofs) {
  const Library library(Variables{{"FK20_THREADS", "1"}});
  for (const char* name : {"Commit", "ProveCells", "CommitToSeveral"}) {
    const size_t places = famine.SweepInChildren(
        GetParam(), [&] { ExpectAnswerOrMalloc(Named(name), library.settings); });
    EXPECT_GT(places, name == commit_.name ? 10 : 50) << name;
    RecordProperty(name, places);
  }
}

TEST_P(SweepTest, TablesThatFailedAreBuiltAgain) {
  const Library library(threads_);
  const auto prove = [&] { ExpectAnswerOrMalloc(Named("ProveCells"), library.settings); };
  EXPECT_GT(famine.Sweep(GetParam(), prove, /*stride=*/97), 1);
}

// It connects, and then is down.
constexpr Fk20Transport kFailingTransport = {
    .version = FK20_TRANSPORT_VERSION,
    .open = [](void*, const Fk20Service*, void** link,
               Fk20Cause*) { return (*link = std::malloc(1), 0); },
    .call = [](void*, const Fk20Request* request, const Fk20Reply*, int64_t,
               Fk20Cause*) { return request->operation == FK20_GET_INFO ? 0 : 14; },
    .close = std::free};

TEST_P(SweepTest, LoadingAndAnOutage) {
  ASSERT_EQ(fk20_set_transport(&kFailingTransport), C_KZG_OK);
  const Variables variables = {{"FK20_THREADS", "3"},
                               {"FK20_SERVER", "there"},
                               {"FK20_TRUST", "verdicts"},
                               {"FK20_SEVER", "here"},
                               {"FK20_METRICS_FILE", ::testing::TempDir() + "/fk20.prom"}};
  const size_t places = Sweep([&] {
    Library::Configure(variables);
    KZGSettings settings;
    const C_KZG_RET code = famine.During([&] { return fk20_load_mainnet_setup(&settings); });
    ASSERT_TRUE(code == C_KZG_OK || (code == C_KZG_MALLOC && famine.struck())) << fk20_last_error();
    if (code == C_KZG_OK) ExpectAnswerOrMalloc(Named("VerifyBlobs"), settings);
    free_trusted_setup(&settings);
  });
  EXPECT_GT(places, 50);
  RecordProperty("places", places);
  fk20_set_transport(nullptr);
}

INSTANTIATE_TEST_SUITE_P(, SweepTest, ::testing::Bool(),
                         [](const auto& info) { return info.param ? "ForGood" : "Once"; });

}  // namespace
}  // namespace fk20::testing
