// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// f659b8782ef5ffaf4c151f122b5fae38
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
