// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 50a7c17ff606933bbf8ec47edce70430
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
