// Engines on a setup whose secret the tests know.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/base/thread_pool.h"
#include "kernels/engine.h"
#include "kernels/testing/places.h"
#include "kernels/testing/reference.h"
#include "kernels/testing/tapped_device.h"

namespace fk20::testing {

Fr Secret();
std::shared_ptr<const Setup> TestSetup();
ThreadPool& Pool();

// The places are "cpu"; "cpu_scalar", if that is other code; "cpu_as_gpu", where the stages' own
// items run, with the choices of a small GPU; "cuda"; "cuda_small", with the tables of a consumer
// card; and "cuda_plain", with the smallest tables and no tensor cores.
absl::StatusOr<std::unique_ptr<Engine>> NewEngine(const std::string& place,
                                                  const std::shared_ptr<const Setup>& setup,
                                                  EngineOptions options);

// A CPU engine with small tables, whose launches pass through `tap`.
absl::StatusOr<std::unique_ptr<Engine>> NewTappedEngine(
    TappedDevice::Tap tap, EngineOptions options = {},
    const std::shared_ptr<ThreadPool>& pool = std::make_shared<ThreadPool>());

// The same with the shape and the lanes of "cpu_as_gpu".
std::unique_ptr<Engine> NewTappedGpuTwin(TappedDevice::Tap tap);

// A polynomial, and what an engine should make of it.
struct Known {
  explicit Known(Polynomial coefficients, const Fr& secret = Secret());

  static Known Seeded(uint64_t seed);

  std::string Proofs(uint32_t cell_size) const;
  std::string BlobProof(const std::string& challenge_commitment) const;
  Opening OpenAt(const Fr& z) const;
  ProveItem Item(Outputs outputs) const { return {.data = absl::Cord(blob), .outputs = outputs}; }

  Polynomial polynomial;
  Fr secret;
  std::string cells, blob, commitment;
};

class EngineTest : public PlaceTest {
 protected:
  // Shared by the tests of one place. On the CPU, "cpu_as_gpu" has only the default cell size.
  static Engine& engine();

  static std::vector<absl::StatusOr<ProveResult>> Prove(const std::vector<ProveItem>& items,
                                                        Source source = Source::kBlob,
                                                        uint32_t cell_size = kDefaultCellSize) {
    return engine().Prove(items, source, cell_size, Urgency::kNormal).value();
  }
};

inline constexpr Outputs kProofs = {.commitment = true, .cell_proofs = true};
inline constexpr Outputs kEverything = {true, true, true, true};

// Overwrites an element with the modulus.
std::string WithModulusAt(std::string elements, size_t index);

}  // namespace fk20::testing
