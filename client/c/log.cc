#include "client/c/log.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>

#include "kernels/base/thread.h"

namespace fk20::library {
namespace {

constinit std::atomic<bool> is_silent = false;

bool IsPending(int signal) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

// A write that fails may raise one of these two, which is then taken back before the host sees it.
void WriteQuietly(std::string_view line) {
  const SignalsBlocked blocked;
  const bool had_pipe = IsPending(SIGPIPE), had_size = IsPending(SIGXFSZ);
  pollfd file = {.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&file, 1, 0) != 1 || file.revents != POLLOUT) return;
  if (write(STDERR_FILENO, line.data(), line.size()) >= 0) return;
  int raised = errno == EPIPE && !had_pipe ? SIGPIPE : errno == EFBIG && !had_size ? SIGXFSZ : 0;
  if (raised == 0 || !IsPending(raised)) return;
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, raised);
  sigwait(&only, &raised);
}

}  // namespace

void Say(std::initializer_list<std::string_view> parts) noexcept {
  if (is_silent) return;
  char line[1024] = "libfk20: ";  // A pipe that has any room takes this much at once.
  size_t size = std::string_view(line).size();
  constexpr size_t kEscape = sizeof("\\x00");
  for (const std::string_view part : parts) {
    for (const uint8_t c : part) {
      if (size + kEscape > sizeof(line)) break;
      size += std::snprintf(line + size, kEscape, c < ' ' || c == 0x7f ? "\\x%02x" : "%c", c);
    }
  }
  line[size++] = '\n';
  WriteQuietly({line, size});
}

void SetSilent(bool silent) { is_silent = silent; }

}  // namespace fk20::library
