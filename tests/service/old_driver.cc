// Stands in for the libcuda.so.1 of a driver for CUDA 12.4, as far as asking for its version.

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it.
extern "C" int cuDriverGetVersion(int* version) {
  *version = 12040;
  return 0;
}
