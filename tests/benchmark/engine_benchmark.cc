// Times an engine from host memory to host memory, and prints one JSON object.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/log/absl_check.h"
#include "kernels/cpu/cpu_engine.h"
#include "kernels/cuda/cuda_engine.h"
#include "kernels/device/cpu/cpu_device.h"
#include "kernels/device/cuda/cuda_device.h"
#include "kernels/doors/doors.h"
#include "kernels/field/packed.h"
#include "kernels/testing/tapped_device.h"
#include "tests/benchmark/workload.h"

ABSL_FLAG(bool, cpu, false, "Time the CPU engine.");
ABSL_FLAG(std::string, isa, "auto", "The CPU engine's instructions.");
ABSL_FLAG(bool, plain, false, "Leave a GPU's tensor cores unused, as on cards other than Hopper.");
ABSL_FLAG(int, threads, 0, "Host threads; 0 means all cores.");
ABSL_FLAG(size_t, table_mib, 0, "The tables' budget; 0 means the engine's default.");
ABSL_FLAG(uint32_t, cell_size, 64, "Elements per cell. Below 64 the inputs are coefficients.");
ABSL_FLAG(size_t, blobs, 512, "How many different blobs to go round.");
ABSL_FLAG(double, seconds, 3, "The length of a sustained job. A latency job takes a tenth of it.");
ABSL_FLAG(std::vector<std::string>, sizes, {"1"}, "Batch sizes for latency, column and stages.");
ABSL_FLAG(
    std::vector<std::string>, jobs, {"latency"},
    "Some of: latency, sustained, sparse, recover, verify, column, blob_proofs, stages, products.");
ABSL_FLAG(std::string, sample, "", "Write a block of blobs and their results to this file.");

namespace fk20::benchmark {
namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::ordered_json;

constexpr size_t kBlock = 72, kColumn = 21;
constexpr Outputs kProofs = {.commitment = true, .cell_proofs = true};

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The median, in milliseconds, of at least five calls after a first that does not count.
template <typename Call, typename Check>
double MedianMs(Call call, Check check) {
  check(call());
  std::vector<double> times;
  for (double total = 0; times.size() < 5 || total < absl::GetFlag(FLAGS_seconds) / 10;) {
    const auto start = Clock::now();
    const auto result = call();
    total += times.emplace_back(SecondsSince(start));
    check(result);
  }
  std::ranges::sort(times);
  return 1e3 * times[times.size() / 2];
}

// Nothing but products, in two chains that may overlap.
constexpr int kProducts = 40'000;
template <typename F>
F Multiply() {
  F x(Fp::FromInteger(3)), y(Fp::FromInteger(5));
  for (int i = 0; i < kProducts / 4; ++i) {
    const F xx = x * x, yy = y * y;
    x = xx * x;
    y = yy * y;
  }
  return x + y;
}

// Nanoseconds for a product in Fp: the floor of a CPU's stages.
Json Products() {
  const Fp expected = Multiply<Fp>();
  const auto check = [&](const Fp& result) { ABSL_CHECK(result == expected); };
  Json result = {{"scalar", 1e6 * MedianMs(Multiply<Fp>, check) / kProducts}};
  const auto packed = [] {
    Fp lanes[kLanes];
    Ifma::Run([&] { Multiply<PackedFp<Ifma>>().Store([&](int i) -> Fp& { return lanes[i]; }); });
    return lanes[0];
  };
  if (IfmaCode() != nullptr)
    result["avx512ifma"] = 1e6 * MedianMs(packed, check) / kProducts / kLanes;
  return result;
}

class Bench {
 public:
  Json Run() {
    const auto start = Clock::now();
    auto engine = cpu_ ? NewCpuEngine(Setup::Mainnet(), options_)
                       : NewCudaEngine(Setup::Mainnet(), options_, 0);
    ABSL_QCHECK(engine.ok()) << engine.status().message();
    engine_ = *std::move(engine);
    if (absl::GetFlag(FLAGS_plain)) engine_ = NewLike(*engine_, NewDevice());
    Json report = {{"device", engine_->info().device},
                   {"start_s", SecondsSince(start)},
                   {"table_mib", engine_->info().table_bytes >> 20},
                   {"memory_mib", engine_->info().memory_bytes >> 20},
                   {"batch_limit", engine_->Limits(cell_size_).blobs}};
    const Workload workload = NewWorkload(kElementsPerBlob);
    if (const std::string path = absl::GetFlag(FLAGS_sample); !path.empty())
      workload.Save(path, kBlock);

    const std::map<std::string, std::function<Json()>> jobs = {
        {"latency",
         [&] { return ForEachSize([&](size_t n) { return Latency(*engine_, workload, n); }); }},
        {"sustained", [&] { return Sustained(workload, kProofs); }},
        {"sparse", [&] { return Sustained(NewWorkload(/*nonzero=*/32), kProofs); }},
        {"blob_proofs",
         [&] { return Sustained(workload, {.commitment = true, .blob_proof = true}); }},
        {"recover", [&] { return Recover(workload); }},
        {"verify", [&] { return Verify(*engine_, workload.Columns(kBlock)); }},
        {"column",
         [&] {
           return ForEachSize([&](size_t n) { return Verify(*engine_, {workload.Columns(n)[0]}); });
         }},
        {"products", Products},
        {"stages", [&] { return Stages(workload); }}};
    for (const std::string& job : absl::GetFlag(FLAGS_jobs)) {
      ABSL_QCHECK(jobs.contains(job)) << "no such job: " << job;
      report[job] = jobs.at(job)();
    }
    return report;
  }

 private:
  std::unique_ptr<Device> NewDevice() const {
    if (cpu_) return NewCpuDevice(pool_, **ChooseCpuCode(options_.cpu_isa));
    const bool plain = absl::GetFlag(FLAGS_plain);
    return OpenCudaDevice(0, plain ? Tuning::kPortable : Tuning::kForTheCard).value().device;
  }

  std::unique_ptr<Engine> NewLike(const Engine& model, std::unique_ptr<Device> device) const {
    return NewPipeline({.pool = pool_,
                        .device = std::move(device),
                        .concurrency = model.info().concurrency,
                        .default_table_bytes = model.info().table_bytes},
                       Setup::Mainnet(), options_)
        .value();
  }

  Workload NewWorkload(size_t nonzero) const {
    return {*engine_, cell_size_, source_, absl::GetFlag(FLAGS_blobs), nonzero};
  }

  static Json ForEachSize(const std::function<Json(size_t)>& job) {
    Json results;
    for (const std::string& size : absl::GetFlag(FLAGS_sizes))
      results[size] = job(std::stoul(size));
    return results;
  }

  // Each call takes other blobs, so that their table entries are not in any cache.
  double Latency(Engine& engine, const Workload& workload, size_t blobs) const {
    size_t first = 0;
    std::vector<ProveItem> items = workload.Items(first, blobs, kProofs);
    return MedianMs([&] { return engine.Prove(items, source_, cell_size_, Urgency::kNormal); },
                    [&](const auto& results) {
                      workload.Check(first, kProofs, results);
                      items = workload.Items(first += blobs, blobs, kProofs);
                    });
  }

  // Blobs a second, from as many callers as the engine asks for, each with full batches.
  double Sustained(const Workload& workload, Outputs outputs) const {
    const size_t batch = engine_->Limits(cell_size_).blobs;
    std::atomic<size_t> taken = 0;
    const auto start = Clock::now();
    std::vector<std::jthread> callers;
    for (int i = 0; i < engine_->info().concurrency; ++i) {
      callers.emplace_back([&] {
        while (SecondsSince(start) < absl::GetFlag(FLAGS_seconds)) {
          const size_t first = taken.fetch_add(batch);
          const std::vector<ProveItem> items = workload.Items(first, batch, outputs);
          workload.Check(first, outputs,
                         engine_->Prove(items, source_, cell_size_, Urgency::kNormal));
        }
      });
    }
    callers.clear();
    return static_cast<double>(taken) / SecondsSince(start);
  }

  double Recover(const Workload& workload) const {
    constexpr Outputs kOutputs = {.cell_proofs = true, .cells = true};
    const std::vector<ProveItem> items = workload.HalfBlock(kBlock, kOutputs);
    return MedianMs(
        [&] { return engine_->Prove(items, Source::kCells, cell_size_, Urgency::kNormal); },
        [&](const auto& results) { workload.Check(0, kOutputs, results); });
  }

  double Verify(Engine& engine, const std::vector<CellBatch>& columns) const {
    return MedianMs([&] { return engine.VerifyCells(columns, cell_size_, Urgency::kNormal); },
                    CheckAllValid);
  }

  // Each stage's milliseconds in one batch. Every launch is waited for, which adds some
  // microseconds.
  Json Stages(const Workload& workload) const {
    std::map<std::string, double> seconds;
    size_t calls = 0;
    const auto time = [&](Stream& stream, const Stage& stage) {
      FK20_RETURN_IF_ERROR(stream.Wait());
      const auto start = Clock::now();
      stream.Launch(stage);
      const Status status = stream.Wait();
      seconds[testing::TappedDevice::NameOf(stage)] += SecondsSince(start);
      calls += std::holds_alternative<InterpolateCells>(stage);
      return status;
    };
    const auto engine =
        NewLike(*engine_, std::make_unique<testing::TappedDevice>(NewDevice(), time));
    const auto profile = [&](const std::function<void()>& job) {
      seconds.clear();
      calls = 0;
      job();
      Json times;
      for (const auto& [name, total] : seconds)
        times[name] = 1e3 * total / static_cast<double>(calls);
      return times;
    };
    Json result = ForEachSize(
        [&](size_t blobs) { return profile([&] { Latency(*engine, workload, blobs); }); });
    if (cpu_) return result;  // It verifies without stages.
    result["verify"] = profile([&] { Verify(*engine, workload.Columns(kBlock)); });
    result["column"] = profile([&] { Verify(*engine, {workload.Columns(kColumn)[0]}); });
    return result;
  }

  const bool cpu_ = absl::GetFlag(FLAGS_cpu);
  const uint32_t cell_size_ = absl::GetFlag(FLAGS_cell_size);
  const Source source_ = cell_size_ == kDefaultCellSize ? Source::kBlob : Source::kCoefficients;
  const EngineOptions options_ = {.cell_sizes = {cell_size_},
                                  .table_mib = absl::GetFlag(FLAGS_table_mib),
                                  .threads = absl::GetFlag(FLAGS_threads),
                                  .cpu_isa = absl::GetFlag(FLAGS_isa)};
  const std::shared_ptr<ThreadPool> pool_ = std::make_shared<ThreadPool>(options_.threads);
  std::unique_ptr<Engine> engine_;
};

}  // namespace
}  // namespace fk20::benchmark

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  std::cout << fk20::benchmark::Bench().Run() << '\n';
}
