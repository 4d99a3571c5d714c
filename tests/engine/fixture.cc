#include "tests/engine/fixture.h"

#include <map>
#include <utility>

#include "kernels/cpu/cpu_engine.h"
#include "kernels/device/cpu/cpu_device.h"
#include "kernels/device/cuda/cuda_device.h"
#include "kernels/doors/doors.h"
#include "kernels/hash.h"
#include "kernels/testing/random.h"

namespace fk20::testing {

constexpr DeviceShape kSmallGpu = {.warp = 2, .threads = 4096, .products_per_batch = 1600};
constexpr int kGpuLanes = 3;

Fr Secret() { return Random(20).Scalar(); }

std::shared_ptr<const Setup> TestSetup() {
  static const auto kSetup = SetupWithSecret(Secret());
  return kSetup;
}

ThreadPool& Pool() {
  static ThreadPool pool;
  return pool;
}

absl::StatusOr<std::unique_ptr<Engine>> NewEngine(const std::string& place,
                                                  const std::shared_ptr<const Setup>& setup,
                                                  EngineOptions options) {
  static const std::map<std::string, size_t> kTableMib = {{"cpu", 200},         {"cpu_scalar", 100},
                                                          {"cpu_as_gpu", 200},  {"cuda", 0},
                                                          {"cuda_small", 1024}, {"cuda_plain", 18}};
  if (options.table_mib == 0) options.table_mib = kTableMib.at(place);
  if (place == "cpu_scalar") options.cpu_isa = "scalar";
  if (place == "cpu" || place == "cpu_scalar") return NewCpuEngine(setup, options);
  if (place == "cuda" || place == "cuda_small") return NewCudaEngine(setup, options, 0);
  const auto pool = std::make_shared<ThreadPool>();
  if (place == "cuda_plain") {
    return NewPipeline({.pool = pool,
                        .device = OpenCudaDevice(0, Tuning::kPortable).value().device,
                        .concurrency = kGpuLanes},
                       setup, options);
  }
  return NewPipeline(
      {.pool = pool, .device = NewCpuDevice(pool, kSmallGpu), .concurrency = kGpuLanes}, setup,
      options);
}

absl::StatusOr<std::unique_ptr<Engine>> NewTappedEngine(TappedDevice::Tap tap,
                                                        EngineOptions options,
                                                        const std::shared_ptr<ThreadPool>& pool) {
  options.table_mib = 24;
  return NewPipeline({.pool = pool,
                      .device = std::make_unique<TappedDevice>(
                          NewCpuDevice(pool, **ChooseCpuCode("auto")), std::move(tap))},
                     TestSetup(), options);
}

std::unique_ptr<Engine> NewTappedGpuTwin(TappedDevice::Tap tap) {
  const auto pool = std::make_shared<ThreadPool>();
  auto device = std::make_unique<TappedDevice>(NewCpuDevice(pool, kSmallGpu), std::move(tap));
  return NewPipeline({.pool = pool, .device = std::move(device), .concurrency = kGpuLanes},
                     TestSetup(), {.table_mib = 24})
      .value();
}

Known::Known(Polynomial coefficients, const Fr& tau)
    : polynomial(std::move(coefficients)), secret(tau) {
  polynomial.resize(kElementsPerBlob, Fr::Zero());
  cells = ElementBytes(Fft(polynomial, 2 * kElementsPerBlob));
  blob = cells.substr(0, kBytesPerBlob);
  commitment = PointBytes(Evaluate(polynomial, secret));
}

Known Known::Seeded(uint64_t seed) { return Known(Random(seed).Scalars(kElementsPerBlob)); }

std::string Known::Proofs(uint32_t cell_size) const {
  return PointBytes(CellProofs(polynomial, cell_size, secret));
}

std::string Known::BlobProof(const std::string& challenge_commitment) const {
  const std::string degree = std::string(14, '\0') + '\x10' + '\0';
  const std::string digest = Sha256({"FSBLOBVERIFY_V1_", degree, blob, challenge_commitment});
  return OpenAt(Fr::Reduce(Fr::Bytes::FromBytes(digest).value())).proof;
}

Opening Known::OpenAt(const Fr& z) const {
  return {commitment, z.ToBytes().bytes(), Evaluate(polynomial, z).ToBytes().bytes(),
          PointBytes(Quotient(polynomial, 1, z, secret))};
}

Engine& EngineTest::engine() {
  static std::map<std::string, std::unique_ptr<Engine>> engines;
  std::unique_ptr<Engine>& engine = engines[GetParam()];
  if (engine == nullptr) {
    EngineOptions options;
    if (GetParam() != "cpu_as_gpu") options.cell_sizes = {64, 32, 16};
    engine = NewEngine(GetParam(), TestSetup(), options).value();
  }
  return *engine;
}

std::string WithModulusAt(std::string elements, size_t index) {
  return elements.replace(index * kBytesPerElement, kBytesPerElement,
                          Fr::Bytes(Fr::Modulus()).bytes());
}

static std::vector<std::string> Places() {
  std::vector<std::string> places = {"cpu", "cpu_as_gpu", "cuda", "cuda_small", "cuda_plain"};
  if (*ChooseCpuCode("auto") != *ChooseCpuCode("scalar")) places.emplace_back("cpu_scalar");
  return places;
}

INSTANTIATE_TEST_SUITE_P(, EngineTest, ::testing::ValuesIn(Places()), PlaceTest::Name);

}  // namespace fk20::testing
