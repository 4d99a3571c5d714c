// fk20d with a fake engine for each of --devices, and faults on demand. An engine takes batches of
// four blobs, one at a time; or, if FK20_TEST_GPU_SHAPE is set, batches like a GPU's, which shows
// what the RPC path alone can carry.
#include <algorithm>
#include <cstdlib>

#include "absl/log/absl_check.h"
#include "absl/strings/escaping.h"
#include "server/serve.h"
#include "tests/service/fake_engine.h"
#include "tests/service/faults.h"

namespace fk20 {
namespace {

absl::StatusOr<Backend> StartFakeEngines(const Config& config) {
  const bool like_gpu = std::getenv("FK20_TEST_GPU_SHAPE") != nullptr;
  Backend backend{.referee = std::make_unique<FakeReferee>()};
  // Mainnet's, which the client library expects by default.
  ABSL_CHECK(absl::HexStringToBytes(
      "bfe6bde32861347be66bd8af2f1be07c541971b46eb485cfa403eb1a2e846695", &backend.setup_digest));
  for (size_t i = 0; i < std::max<size_t>(1, config.engine.devices.size()); ++i) {
    backend.engines.push_back(std::make_unique<FakeEngine>(config.engine.options.cell_sizes,
                                                           like_gpu ? 192 : 4, like_gpu ? 3 : 1));
  }
  return backend;
}

}  // namespace
}  // namespace fk20

int main(int argc, char** argv) {
  return fk20::Serve(argc, argv, fk20::WithFaults(fk20::StartFakeEngines));
}
