#include "server/engine_device.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <span>
#include <thread>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "kernels/status_macros.h"
#include "server/request_job.h"

namespace fk20 {
namespace {

RequestJob& JobOf(const Slice& slice) { return static_cast<RequestJob&>(*slice.job); }

// A step is one method of an engine, with the arguments that a whole batch shares. A step that
// makes proofs also says how to check them.
template <typename Item>
struct Step;

template <>
struct Step<ProveItem> {
  using Item = ProveItem;

  explicit Step(const Request& request)
      : source(request.source),
        cell_size(request.cell_size),
        makes_proofs(request.outputs.cell_proofs || request.outputs.blob_proof) {}

  std::string_view name() const { return source == Source::kCells ? "recover" : "prove"; }
  auto Run(Engine& engine, std::span<const Item> items, Urgency urgency) const {
    return engine.Prove(items, source, cell_size, urgency);
  }
  static void PrepareCheck(Item& item) { RequestEvidence(item); }
  absl::Status Check(Engine& engine, const auto& items, const auto& results,
                     Urgency urgency) const {
    return CheckProofs(engine, items, results, source, cell_size, urgency);
  }

  Source source;
  uint32_t cell_size;
  bool makes_proofs;
};

template <>
struct Step<OpenItem> {
  using Item = OpenItem;

  explicit Step(const Request&) {}

  static std::string_view name() { return "open"; }
  static auto Run(Engine& engine, std::span<const Item> items, Urgency urgency) {
    return engine.Open(items, urgency);
  }
  static void PrepareCheck(Item&) {}
  static absl::Status Check(Engine& engine, const auto& items, const auto& results,
                            Urgency urgency) {
    return CheckProofs(engine, items, results, urgency);
  }

  bool makes_proofs = true;
};

template <>
struct Step<CellBatch> {
  using Item = CellBatch;

  explicit Step(const Request& request) : cell_size(request.cell_size) {}

  static std::string_view name() { return "verify_cells"; }
  auto Run(Engine& engine, std::span<const Item> items, Urgency urgency) const {
    return engine.VerifyCells(items, cell_size, urgency);
  }

  uint32_t cell_size;
};

template <>
struct Step<BlobClaim> {
  using Item = BlobClaim;

  explicit Step(const Request&) {}

  static std::string_view name() { return "verify_blobs"; }
  static auto Run(Engine& engine, std::span<const Item> items, Urgency urgency) {
    return engine.VerifyBlobs(items, urgency);
  }
};

template <>
struct Step<Opening> {
  using Item = Opening;

  explicit Step(const Request&) {}

  static std::string_view name() { return "verify_openings"; }
  static auto Run(Engine& engine, std::span<const Item> items, Urgency urgency) {
    return engine.VerifyOpenings(items, urgency);
  }
};

template <typename S>
concept Checkable = requires(S step) { step.makes_proofs; };

template <typename Item>
std::vector<Item> TakeItems(const Batch& batch) {
  std::vector<Item> items;
  for (const Slice& slice : batch) {
    const std::span all(std::get<std::vector<Item>>(JobOf(slice).request().items));
    std::ranges::move(all.subspan(slice.begin, slice.end - slice.begin), std::back_inserter(items));
  }
  return items;
}

Answer ToAnswer(absl::StatusOr<ProveResult> result, const Request& request) {
  if (!result.ok()) return std::move(result).status();
  return EncodeAnswer(*std::move(result), request);
}

Answer ToAnswer(absl::StatusOr<Opening> opening, const Request&) {
  if (!opening.ok()) return std::move(opening).status();
  return EncodeAnswer(*std::move(opening));
}

Answer ToAnswer(Verdict verdict, const Request&) { return EncodeAnswer(std::move(verdict)); }

template <typename Result>
void Deliver(std::vector<Result> results, const Batch& batch) {
  // Sending a reply copies it to the socket, so large ones go side by side.
  constexpr size_t kBytesWorthAThread = 1 << 20;
  std::vector<std::jthread> senders;
  auto result = results.begin();
  for (const Slice& slice : batch) {
    std::vector<Answer> answers;
    answers.reserve(slice.end - slice.begin);
    size_t bytes = 0;
    for (size_t i = slice.begin; i < slice.end; ++i) {
      answers.push_back(ToAnswer(std::move(*result++), JobOf(slice).request()));
      if (answers.back().ok()) bytes += answers.back()->size();
    }
    if (bytes >= kBytesWorthAThread && &slice != &batch.back()) {
      senders.emplace_back(&RequestJob::Deliver, &JobOf(slice), slice.begin, std::move(answers));
    } else {
      JobOf(slice).Deliver(slice.begin, std::move(answers));
    }
  }
}

// Whatever an engine says when a whole batch fails, callers must not take it for their own fault.
absl::Status AsFault(const absl::Status& status) {
  if (status.ok() || absl::IsUnavailable(status)) return status;
  return absl::UnavailableError(absl::StrCat("the engine failed: ", status.message()));
}

}  // namespace

EngineDevice::EngineDevice(Engine& engine, SelfCheck self_check, Metrics& metrics)
    : engine_(engine), self_check_(self_check), metrics_(metrics) {}

size_t EngineDevice::Capacity(BatchKey key) const {
  return BatchCapacity(key, engine_.Limits(key.cell_size));
}

absl::StatusOr<Device::Delivery> EngineDevice::Run(const Batch& batch, Urgency urgency) {
  for (const Slice& slice : batch) metrics_.RecordWait(slice.job->spec().priority, slice.waited);
  const Request& request = JobOf(batch.front()).request();
  return std::visit(
      [&]<typename Item>(const std::vector<Item>&) {
        return RunStep(Step<Item>(request), batch, urgency);
      },
      request.items);
}

template <typename S>
absl::StatusOr<Device::Delivery> EngineDevice::RunStep(S step, const Batch& batch,
                                                       Urgency urgency) {
  auto items = TakeItems<typename S::Item>(batch);
  const absl::Time start = SteadyNow();

  [[maybe_unused]] bool check_all = false;
  std::optional<size_t> sample;
  if constexpr (Checkable<S>) {
    check_all = step.makes_proofs && self_check_ == SelfCheck::kAll;
    if (check_all) std::ranges::for_each(items, S::PrepareCheck);
    if (step.makes_proofs && self_check_ == SelfCheck::kSample) {
      sample = sampler_.Pick(items.size(), start);
      if (sample.has_value()) S::PrepareCheck(items[*sample]);
    }
  }

  auto results = step.Run(engine_, items, urgency);
  FK20_RETURN_IF_ERROR(AsFault(results.status()));
  metrics_.RecordBatch(step.name(), items.size(), SteadyNow() - start);
  if constexpr (Checkable<S>) {
    if (check_all) FK20_RETURN_IF_ERROR(Check(step, items, *results, urgency));
  }

  // The items go along so that their memory is freed after the lane is.
  return [this, step, sample, items = std::move(items),
          results = *std::move(results)](const Batch& delivered) mutable {
    return DeliverThenCheck(step, items, std::move(results), sample, delivered);
  };
}

template <typename S, typename Items, typename Results>
absl::Status EngineDevice::DeliverThenCheck(const S& step, const Items& items, Results results,
                                            std::optional<size_t> sample, const Batch& batch) {
  if constexpr (Checkable<S>) {
    if (sample.has_value()) {
      const std::array result = {results[*sample]};
      Deliver(std::move(results), batch);
      const absl::Time start = SteadyNow();
      absl::Status status =
          Check(step, std::span(items).subspan(*sample, 1), result, Urgency::kNormal);
      sampler_.Done(start, SteadyNow());
      return status;
    }
  }
  Deliver(std::move(results), batch);
  return absl::OkStatus();
}

template <typename S, typename Items, typename Results>
absl::Status EngineDevice::Check(const S& step, const Items& items, const Results& results,
                                 Urgency urgency) {
  const absl::Status status = step.Check(engine_, items, results, urgency);
  const auto checked = std::ranges::count_if(results, [](const auto& one) { return one.ok(); });
  metrics_.RecordSelfCheck(status.ok(), checked);
  return AsFault(status);
}

}  // namespace fk20
