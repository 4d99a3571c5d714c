// One connection cannot fill a GPU, so a large call goes as several at once.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <future>
#include <iterator>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/errors.h"
#include "kernels/engine.h"

namespace fk20::client {

// A connection moves this much in about the time that a GPU takes for the smallest batch. A batch
// of claims takes twice as long, since it ends in a pairing.
template <typename Answer>
inline constexpr size_t kBytesPerShare = (std::same_as<Answer, Verdict> ? 4 : 2) << 20;

// Cuts `items`, whose requests and replies come to `bytes`, into at most `connections` shares, runs
// `call` on them side by side, and joins the answers. An error names a blob by its place in
// `items`.
template <typename Answer, typename Item, typename Call>
absl::StatusOr<std::vector<Answer>> Spread(std::span<const Item> items, size_t bytes,
                                           size_t connections, Call call) {
  const size_t shares = std::min({bytes / kBytesPerShare<Answer>, connections, items.size()});
  if (shares <= 1) return call(items);
  const auto first = [&](size_t share) { return share * items.size() / shares; };
  const auto run = [&](size_t share) -> absl::StatusOr<std::vector<Answer>> {
    return call(items.subspan(first(share), first(share + 1) - first(share)));
  };
  std::vector<std::future<absl::StatusOr<std::vector<Answer>>>> running;
  for (size_t share = 0; share < shares; ++share) {
    running.push_back(std::async(std::launch::async | std::launch::deferred, run, share));
  }
  std::vector<Answer> answers;
  for (size_t share = 0; share < shares; ++share) {
    absl::StatusOr<std::vector<Answer>> part = running[share].get();
    if (absl::IsResourceExhausted(part.status())) {  // Perhaps by the other shares.
      for (size_t other = share + 1; other < shares; ++other) running[other].wait();
      part = run(share);
    }
    if (!part.ok()) return ShiftBlame(first(share), part.status());
    std::ranges::move(*part, std::back_inserter(answers));
  }
  return answers;
}

}  // namespace fk20::client
