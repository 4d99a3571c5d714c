#include "client/cli/bench/workload.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/verification.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using client::BlobResult;
using client::CallOptions;
using client::Client;

// Every element is uniform below 2^254.
std::vector<absl::Cord> RandomBlobs(size_t count) {
  std::mt19937_64 random(std::random_device{}());
  std::vector<absl::Cord> blobs;
  while (blobs.size() < count) {
    std::string blob(kBytesPerBlob, '\0');
    for (size_t at = 0; at < blob.size(); at += sizeof(uint64_t)) {
      const uint64_t word = random();
      std::memcpy(&blob[at], &word, sizeof word);
      if (at % kBytesPerElement == 0) blob[at] &= 0x3f;
    }
    blobs.emplace_back(std::move(blob));
  }
  return blobs;
}

// The items of call number `call`, when each takes `count`.
template <typename T>
std::vector<T> GoRound(const std::vector<T>& items, size_t call, size_t count) {
  std::vector<T> taken;
  for (size_t i = call * count; taken.size() < count; ++i) taken.push_back(items[i % items.size()]);
  return taken;
}

// The first result for each blob, with which later ones are compared.
class Answers {
 public:
  Answers(std::vector<absl::Cord> blobs, CallOptions options)
      : blobs_(std::move(blobs)), options_(std::move(options)), first_(blobs_.size()) {}

  // `results` are for the blobs from `blob` on, going round.
  void Record(size_t blob, std::vector<BlobResult> results) {
    for (BlobResult& result : results) {
      First& first = first_[blob++ % first_.size()];
      bool is_first = false;
      std::call_once(first.once, [&] {
        first.result = std::move(result);
        is_first = true;
      });
      if (!is_first && *first.result != result) ++inconsistent_;
    }
  }

  // The blobs are random, so an even spread of them is a fair sample.
  absl::Status Check(const Client& local, size_t most, size_t& verified_blobs) const {
    std::vector<size_t> answered;
    for (size_t i = 0; i < first_.size(); ++i) {
      if (first_[i].result) answered.push_back(i);
    }
    verified_blobs = std::min(most, answered.size());
    for (size_t n = 0; n < verified_blobs; ++n) {
      const size_t i = answered[n * answered.size() / verified_blobs];
      const ProveItem item{.data = blobs_[i], .outputs = options_.outputs};
      FK20_RETURN_IF_ERROR(
          CheckResults(local, {&item, 1}, Source::kBlob, options_, {&*first_[i].result, 1}));
    }
    if (inconsistent_ == 0) return absl::OkStatus();
    return absl::DataLossError(
        absl::StrCat(inconsistent_.load(), " answers differ from the first for the same blob"));
  }

 private:
  struct First {
    std::once_flag once;
    std::optional<BlobResult> result;
  };

  const std::vector<absl::Cord> blobs_;
  const CallOptions options_;
  std::vector<First> first_;
  std::atomic<size_t> inconsistent_ = 0;
};

// Proves blobs, or recovers them: `Input` is a cord or a PartialBlob.
template <typename Input>
class Computing final : public Workload {
 public:
  Computing(std::vector<Input> inputs, std::vector<absl::Cord> blobs, const Settings& settings)
      : inputs_(std::move(inputs)),
        settings_(settings),
        answers_(std::move(blobs), settings.call) {}

  std::unique_ptr<Call> Prepare(size_t call) override {
    return std::make_unique<Batch>(*this, call);
  }

  absl::Status Check(const Client& local, size_t& verified_blobs) override {
    return answers_.Check(local, settings_.check, verified_blobs);
  }

 private:
  class Batch final : public Call {
   public:
    Batch(Computing& owner, size_t call)
        : owner_(owner),
          call_(call),
          inputs_(GoRound(owner.inputs_, call, owner.settings_.batch)) {}

    absl::Status Send(const Client& client, const CallOptions& options) override {
      if constexpr (std::is_same_v<Input, client::PartialBlob>) {
        reply_ = client.Recover(inputs_, options);
      } else {
        reply_ = client.Prove(inputs_, options);
      }
      return reply_.status();
    }

    void Compare() override {
      owner_.answers_.Record(call_ * inputs_.size(), std::move(reply_->results));
    }

   private:
    Computing& owner_;
    const size_t call_;
    const std::vector<Input> inputs_;
    Client::Result<BlobResult> reply_;
  };

  const std::vector<Input> inputs_;
  const Settings& settings_;
  Answers answers_;
};

// The blobs make blocks of --batch, and a call verifies --columns of the blocks' columns.
class Verifying final : public Workload {
 public:
  Verifying(const Client& client, std::vector<absl::Cord> blobs, const CallOptions& proved_with,
            std::vector<BlobResult> results, const Settings& settings)
      : client_(client), settings_(settings), answers_(std::move(blobs), proved_with) {
    const size_t rows = settings.batch, blocks = std::max<size_t>(results.size() / rows, 1);
    const size_t cell_bytes = BytesPerCell(settings.call.cell_size);
    for (size_t block = 0; block < blocks; ++block) {
      for (uint32_t index = 0; index < CellsPerBlob(settings.call.cell_size); ++index) {
        std::string commitments, cells, proofs;
        for (size_t row = 0; row < rows; ++row) {
          const BlobResult& result = results[(block * rows + row) % results.size()];
          commitments += result.commitment;
          cells.append(result.cells, index * cell_bytes, cell_bytes);
          proofs.append(result.cell_proofs, index * kBytesPerPoint, kBytesPerPoint);
        }
        columns_.push_back({absl::Cord(std::move(commitments)), std::vector<uint32_t>(rows, index),
                            absl::Cord(std::move(cells)), absl::Cord(std::move(proofs))});
      }
    }
    answers_.Record(0, std::move(results));
  }

  std::unique_ptr<Call> Prepare(size_t call) override {
    return std::make_unique<Columns>(*this, call);
  }

  absl::Status Check(const Client& local, size_t& verified_blobs) override {
    FK20_RETURN_IF_ERROR(answers_.Check(local, settings_.check, verified_blobs));
    if (refused_ > 0) {
      return absl::DataLossError(absl::StrCat(refused_.load(), " true columns did not verify"));
    }
    CellBatch misplaced = columns_.front();
    ++misplaced.cell_indices.back();
    CallOptions options = settings_.call;
    options.patience = absl::ZeroDuration();  // The report has counted a lost server already.
    const auto reply = client_.VerifyCells({&misplaced, 1}, options);
    if (!reply.ok() || reply->results[0].kind == Verdict::Kind::kInvalid) return absl::OkStatus();
    return absl::DataLossError("a false column was not found invalid");
  }

 private:
  class Columns final : public Call {
   public:
    Columns(Verifying& owner, size_t call)
        : owner_(owner), columns_(GoRound(owner.columns_, call, owner.settings_.columns)) {}

    absl::Status Send(const Client& client, const CallOptions& options) override {
      reply_ = client.VerifyCells(columns_, options);
      return reply_.status();
    }

    void Compare() override {
      for (const Verdict& verdict : reply_->results) {
        if (verdict.kind != Verdict::Kind::kValid) ++owner_.refused_;
      }
    }

   private:
    Verifying& owner_;
    const std::vector<CellBatch> columns_;
    Client::Result<Verdict> reply_;
  };

  const Client client_;
  const Settings& settings_;
  Answers answers_;
  std::vector<CellBatch> columns_;
  std::atomic<size_t> refused_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Workload>> Workload::Create(const Client& client,
                                                           const Settings& settings) {
  const std::vector<absl::Cord> blobs = RandomBlobs(settings.blobs);
  if (settings.method == BenchMethod::kProve) {
    return std::make_unique<Computing<absl::Cord>>(blobs, blobs, settings);
  }

  CallOptions options = settings.call;
  options.cell_indices.clear();
  if (settings.method == BenchMethod::kVerify) {
    options.outputs = {.commitment = true, .cell_proofs = true, .cells = true};
    FK20_ASSIGN_OR_RETURN(auto reply, client.Prove(blobs, options));
    return std::make_unique<Verifying>(client, blobs, options, std::move(reply.results), settings);
  }

  options.outputs = {.cells = true};
  for (uint32_t index = 1; index < CellsPerBlob(options.cell_size); index += 2) {
    options.cell_indices.push_back(index);
  }
  FK20_ASSIGN_OR_RETURN(auto reply, client.Prove(blobs, options));
  std::vector<client::PartialBlob> halves;
  for (BlobResult& result : reply.results) {
    halves.push_back({options.cell_indices, absl::Cord(std::move(result.cells))});
  }
  return std::make_unique<Computing<client::PartialBlob>>(std::move(halves), blobs, settings);
}

}  // namespace fk20::cli
