// Stands in for the libcuda.so.1 of a driver for CUDA 11.8, as far as asking for its version.

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it.
extern "C" int cuDriverGetVersion(int* version) {
  *version = 11080;
  return 0;
}
