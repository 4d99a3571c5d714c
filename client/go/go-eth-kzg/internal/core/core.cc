// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 5476b9e2764f11e777ac420cbb18cb1e
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
