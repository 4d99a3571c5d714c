#include "server/engines.h"
#include "server/serve.h"

int main(int argc, char** argv) { return fk20::Serve(argc, argv, fk20::StartEngines); }
