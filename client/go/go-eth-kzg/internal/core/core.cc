// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 8d23dd165e42c5239a3aff888e44c71b
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
