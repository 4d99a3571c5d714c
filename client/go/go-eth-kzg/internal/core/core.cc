// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 2fd2308aad192bfe46a301d3f0cb5947
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
