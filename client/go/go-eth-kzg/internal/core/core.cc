// Go's cache sees only this file. ./dev lint --fix keeps here a digest of all that it includes:
// be901ad531e91ab38edd1470bdc008f3
#include "../../../../c/libfk20.cc"  // NOLINT(bugprone-suspicious-include)
