// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// a5df14e1364b53f7116d7f786415763a
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
