// Large blocks of the host's memory, straight from the system.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>

#include "kernels/base/status.h"
#include "kernels/base/text.h"

namespace fk20 {

// Huge pages are asked for: they are quicker to read at random, and to pin.
inline Result<void*> MapPages(size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    return Error(Code::kResourceExhausted, "cannot allocate ", bytes >> 20, " MiB");
  }
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);  // Only advice.
#endif
  return memory;
}

inline void UnmapPages(void* memory, size_t bytes) { munmap(memory, std::max<size_t>(bytes, 1)); }

}  // namespace fk20
