// Annotations for code that both the host compiler and nvcc build.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define FK20_HD __host__ __device__ __forceinline__
// One copy for all callers: for routines that are long and rare, or would flood the instruction
// cache.
#define FK20_OUTLINE __host__ __device__ __noinline__ inline
#elif defined(__clang__) && defined(__x86_64__)
#define FK20_HD inline __attribute__((always_inline))  // See FK20_BEGIN_FLAT.
#define FK20_OUTLINE inline
#else
#define FK20_HD inline
#define FK20_OUTLINE inline
#endif

// An array stays in a GPU's registers only if every loop that indexes it is unrolled.
#ifdef __CUDA_ARCH__
#define FK20_UNROLL _Pragma("unroll")
#define FK20_NO_UNROLL _Pragma("unroll 1")
#else
#define FK20_UNROLL
#define FK20_NO_UNROLL
#endif

// The same goes for a CPU's.
#ifdef __CUDACC__
#define FK20_UNROLL_ON_HOST
#else
#define FK20_UNROLL_ON_HOST _Pragma("GCC unroll 16")
#endif

namespace fk20 {

// A GPU runs its threads in warps. No block of a kernel that works on points has more than these.
inline constexpr uint32_t kWarpThreads = 32, kBlockThreads = 128;

}  // namespace fk20
