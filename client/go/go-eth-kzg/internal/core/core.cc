// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// aa0a7bd834800012359b2531c61e5faa
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
