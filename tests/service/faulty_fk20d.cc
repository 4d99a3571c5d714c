// fk20d with its real engines, and faults on demand.
#include "server/engines.h"
#include "server/serve.h"
#include "tests/service/faults.h"

int main(int argc, char** argv) {
  return fk20::Serve(argc, argv, fk20::WithFaults(fk20::StartEngines));
}
