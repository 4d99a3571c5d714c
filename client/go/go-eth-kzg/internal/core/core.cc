// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 25dec818cdae974dfb2889e7ce67eb25
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
