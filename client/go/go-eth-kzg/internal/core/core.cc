// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 7317f3c267d47514ad609881450a37ec
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
