// Shares the process's descriptors between its ports, so that no port can use up another's, or
// those by which the server reads its tokens and measures its memory.
#pragma once

#include <algorithm>
#include <cstddef>

#include "server/config.h"

namespace fk20 {

struct PortShares {
  // The engines', gRPC's, and those that are opened for a moment.
  static constexpr size_t kOwnDescriptors = 96;

  size_t connections;  // --max_connections, or as many as fit.
  size_t reserve;      // For strangers, beside those.
  size_t health_connections;
  size_t metrics_threads;  // Each has a connection, and a quarter as many more may wait.

  static PortShares Fit(const Config& config, size_t descriptors) {
    const size_t spare = descriptors - std::min(descriptors, kOwnDescriptors);
    const size_t health = config.health_listen ? std::clamp<size_t>(spare / 8, 1, 1024) : 0;
    const size_t threads = config.metrics_listen ? std::clamp<size_t>(spare / 8, 1, 128) : 0;
    const size_t left = spare - std::min(spare, health + threads + threads / 4);
    // Who may open a Unix socket is no stranger.
    const bool has_reserve = !config.listen.is_unix();
    const size_t connections =
        std::clamp<size_t>(has_reserve ? left / 9 * 8 : left, 1, config.limits.max_connections);
    return {connections, has_reserve ? connections / 8 : 0, health, threads};
  }
};

}  // namespace fk20
