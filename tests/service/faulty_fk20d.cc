// fk20d with its real engines, and faults on demand. If FK20_TEST_TWINS is set, each device has
// two.
#include <cstdlib>

#include "kernels/status_macros.h"
#include "server/engines.h"
#include "server/serve.h"
#include "tests/service/faults.h"

namespace fk20 {
namespace {

absl::StatusOr<Backend> Start(const Config& config) {
  FK20_ASSIGN_OR_RETURN(Backend backend, StartEngines(config));
  if (std::getenv("FK20_TEST_TWINS") == nullptr) return backend;
  FK20_ASSIGN_OR_RETURN(Backend twins, StartEngines(config));
  for (auto& engine : twins.engines) backend.engines.push_back(std::move(engine));
  return backend;
}

}  // namespace
}  // namespace fk20

int main(int argc, char** argv) { return fk20::Serve(argc, argv, fk20::WithFaults(fk20::Start)); }
