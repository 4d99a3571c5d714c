// The whole of libfk20, for any C++20 compiler. With blst linked, nothing else is needed:
//
//   c++ -std=c++20 -O2 -I. -c client/c/libfk20.cc
//
// Only the functions of exports.cc can be seen from outside, so it clashes with nothing in its
// host, not even with another copy of itself.
#define FK20_PREFIXED_SYMBOLS

// All that the core may include. These come first, to stay out of the unnamed namespace.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif
#ifdef __APPLE__
#include <crt_externs.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cmath>
#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <exception>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "client/c/fk20_transport.h"
#include "kernels/base/blst_api.h"

// NOLINTBEGIN(bugprone-suspicious-include)
// clang-format off
namespace {
#include "kernels/base/cpu_quota.cc"
#include "kernels/base/hash.cc"
#include "kernels/base/seed.cc"
#include "kernels/base/text.cc"
#include "kernels/base/thread.cc"
#include "kernels/base/thread_pool.cc"
#include "kernels/curve/chain.cc"
#include "kernels/curve/miller.cc"
#include "kernels/ntt/roots.cc"
#include "kernels/plan/circuit.cc"
#include "kernels/plan/convolution.cc"
#include "kernels/plan/fk20_maps.cc"
#include "kernels/plan/plan.cc"
#include "kernels/plan/toom.cc"
#include "kernels/setup/consistency.cc"
#include "kernels/setup/json_lists.cc"
#include "kernels/setup/setup_file.cc"
#include "kernels/setup/trusted_setup.cc"
#include "kernels/device/cpu/affine_buckets.cc"
#include "kernels/device/cpu/cpu_code.cc"
#include "kernels/device/cpu/cpu_device.cc"
#include "kernels/device/cpu/few_multiples.cc"
#include "kernels/device/cpu/ifma_code.cc"
#include "kernels/device/cpu/many_multiples.cc"
#include "kernels/device/cpu/portable_code.cc"
#include "kernels/device/cpu/scalar_code.cc"
#include "kernels/device/cpu/subgroup_batch.cc"
#include "kernels/engine/runtime/fold_steps.cc"
#include "kernels/engine/runtime/inputs.cc"
#include "kernels/engine/runtime/lanes.cc"
#include "kernels/engine/prove/blob_steps.cc"
#include "kernels/engine/prove/comb_choice.cc"
#include "kernels/engine/prove/msm_steps.cc"
#include "kernels/engine/prove/prover.cc"
#include "kernels/engine/prove/resident.cc"
#include "kernels/engine/prove/resident_plan.cc"
#include "kernels/engine/prove/residents.cc"
#include "kernels/engine/prove/starter_tables.cc"
#include "kernels/engine/verify/blob_claim.cc"
#include "kernels/engine/verify/claim_points.cc"
#include "kernels/engine/verify/claim_steps.cc"
#include "kernels/engine/verify/device_judge.cc"
#include "kernels/engine/verify/host_judge.cc"
#include "kernels/engine/verify/judge.cc"
#include "kernels/engine/verify/lone_opening.cc"
#include "kernels/engine/verify/pairing_check.cc"
#include "kernels/engine/verify/point_sums.cc"
#include "kernels/engine/pipeline.cc"
#include "kernels/engine/self_test.cc"
#include "kernels/reference/algebra.cc"
#include "kernels/reference/specification.cc"
#include "client/c/boundary.cc"
#include "client/c/calls.cc"
#include "client/c/context.cc"
#include "client/c/counts.cc"
#include "client/c/cpu.cc"
#include "client/c/job.cc"
#include "client/c/log.cc"
#include "client/c/metrics_file.cc"
#include "client/c/router.cc"
#include "client/c/second_opinion.cc"
#include "client/c/service.cc"
#include "client/c/settings.cc"
#include "client/c/table_growth.cc"
#include "client/c/transport.cc"
#include "client/c/values.cc"
}  // namespace

#include "client/c/exports.cc"
// clang-format on
// NOLINTEND(bugprone-suspicious-include)
