// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 3959bb808b402ab455c95ba8f5bbb15a
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
