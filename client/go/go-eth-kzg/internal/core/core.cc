// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// d71158dc1407317bf64808de003a0bf6
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
