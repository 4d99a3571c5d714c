// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// 38c8a316be6c6dbfbf61000ba93d60b7
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
