#pragma once

#include <cstddef>
#include <cstdint>

// The fuzz target of all the readers, with libFuzzer's signature. The first byte picks the format
// and the rest is the file. It aborts if a reader breaks a promise.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
