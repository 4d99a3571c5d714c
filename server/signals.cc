#include "server/signals.h"

#include <csignal>

namespace fk20 {
namespace {

sigset_t HeldSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

}  // namespace

void HoldSignals() {
  const sigset_t signals = HeldSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  for (const int signal : {SIGPIPE, SIGUSR1, SIGUSR2}) std::signal(signal, SIG_IGN);
}

Signal NextSignal(absl::Duration timeout) {
  const sigset_t signals = HeldSignals();
  const timespec wait = absl::ToTimespec(timeout);
  const int signal = sigtimedwait(&signals, nullptr, &wait);
  if (signal < 0) return Signal::kNone;
  return signal == SIGHUP ? Signal::kReload : Signal::kStop;
}

}  // namespace fk20
