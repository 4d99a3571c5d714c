// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 302637e6c15b08849f7734b23806412a
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
