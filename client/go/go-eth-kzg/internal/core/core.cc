// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// a66225bf746a0fb483b6e0952d295d37
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
