// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 17073957adca9bc90ad023aafc79b86e
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
