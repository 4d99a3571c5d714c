// A progress bar on standard error.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/time/clock.h"

namespace fk20::cli {

// It shows only on a terminal, and only once a job has run for half a second.
class Progress {
 public:
  Progress();
  ~Progress() { Clear(); }

  // Without a `fraction` it shows just the count.
  void Show(uint64_t blobs, std::optional<double> fraction);

  // Makes way for other text, until the next Show.
  void Clear();

 private:
  const absl::Time start_ = absl::Now();
  absl::Time next_draw_;
  bool visible_ = false;
};

}  // namespace fk20::cli
