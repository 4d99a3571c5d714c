// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 30aeb4f5012f4d59679651b38fda64e0
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
