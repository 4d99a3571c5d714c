// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 50af45801fa63a01cb267af1dd0de4bf
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
