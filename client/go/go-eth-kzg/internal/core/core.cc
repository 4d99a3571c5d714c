// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 868a6542dac9ddef239469f9441975ea
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
