// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 973b1579c60dc41dbb0361650138bb69
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
