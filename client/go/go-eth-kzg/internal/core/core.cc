// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 81203023b1030cd4090d86abf91f44d3
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
