// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 0bd1aa9b844bfe51980723c25ba262f1
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
