#include "client/cli/output/progress.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "absl/strings/str_format.h"

namespace fk20::cli {
namespace {

constexpr size_t kBarWidth = 30;
constexpr char kEraseLine[] = "\r\033[K";

}  // namespace

Progress::Progress()
    : next_draw_(isatty(STDERR_FILENO) ? start_ + absl::Milliseconds(500)
                                       : absl::InfiniteFuture()) {}

void Progress::Show(uint64_t blobs, std::optional<double> fraction) {
  const absl::Time now = absl::Now();
  if (now < next_draw_) return;
  next_draw_ = now + absl::Milliseconds(100);
  visible_ = true;
  const absl::Duration elapsed = now - start_;
  std::string line =
      absl::StrFormat("%d blobs, %.1f/s", blobs, blobs / absl::ToDoubleSeconds(elapsed));
  if (fraction && *fraction > 0) {
    const double done = std::min(*fraction, 1.0);
    const absl::Duration left = absl::Ceil(elapsed * ((1 - done) / done), absl::Seconds(1));
    line = absl::StrFormat("[%-*s] %3.0f%% %s, %s left", kBarWidth,
                           std::string(static_cast<size_t>(done * kBarWidth), '='), 100 * done,
                           line, absl::FormatDuration(left));
  }
  std::cerr << kEraseLine + line;
}

void Progress::Clear() {
  if (!visible_) return;
  std::cerr << kEraseLine;
  visible_ = false;
  next_draw_ = start_;
}

}  // namespace fk20::cli
