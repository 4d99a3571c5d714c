#include "kernels/engine/prove/prover.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "kernels/base/hash.h"
#include "kernels/base/status.h"
#include "kernels/base/text.h"
#include "kernels/engine/prove/blob_steps.h"
#include "kernels/engine/runtime/inputs.h"

namespace fk20 {
namespace {

// Blobs that are worth handing to another thread, to copy.
constexpr size_t kCopyGrain = 4;

Fr Challenge(const Fr::Bytes* blob, std::string_view commitment) {
  return ParseElement("the challenge", BlobChallenge(BytesOf(blob, kElementsPerBlob), commitment))
      .value();
}

// One batch, from the callers' bytes to its coefficients on the device.
class LoadedBatch {
 public:
  // `cell_indices` is empty unless the source is cells.
  LoadedBatch(Lane& lane, const Resident& resident, ThreadPool& pool, Source source,
              std::span<const Rope* const> data,
              std::vector<std::span<const uint32_t>> cell_indices = {})
      : steps_(lane, resident, data.size()),
        source_(source),
        elements_per_flag_(source == Source::kCoefficients ? 1 : resident.geometry.l),
        cell_indices_(std::move(cell_indices)) {
    for (const Rope* rope : data)
      starts_.push_back(starts_.back() + rope->size() / kBytesPerElement);
    pool.ForEach(data.size(), [&](size_t i) { data[i]->CopyTo(input(i)); }, kCopyGrain);
    switch (source) {
      case Source::kBlob:
        steps_.LoadBlobs();
        break;
      case Source::kCoefficients:
        steps_.LoadCoefficients();
        break;
      case Source::kCells:
        steps_.LoadCells(cell_indices_);
        break;
    }
  }

  BlobSteps& steps() { return steps_; }
  const BlobBuffers& buffers() const { return steps_.buffers(); }
  Fr::Bytes* input(size_t i) const { return buffers().input.host + starts_[i]; }

  // What the device found wrong with an item, once its steps have been waited for.
  Status Fault(size_t i) const {
    const size_t count = starts_[i + 1] - starts_[i], l = elements_per_flag_;
    const std::optional<size_t> bad = FindOutOfRange(
        {buffers().out_of_range.host + starts_[i] / l, count / l}, {input(i), count});
    if (bad) {
      if (Fr::IsCanonical(input(i)[*bad].value())) {
        return Error(Code::kUnavailable, "the device has refused an element that is in range");
      }
      if (source_ != Source::kCells) return Invalid("element ", *bad, " is not below the modulus");
      return Invalid("element ", *bad % l, " of cell ", cell_indices_[i][*bad / l],
                     " is not below the modulus");
    }
    const std::span flags(buffers().inconsistent.host + i * DecodeRows::kTiles, DecodeRows::kTiles);
    if (source_ == Source::kCells && std::ranges::count(flags, 1) > 0) {
      return Refuse({Refusal::Kind::kInconsistent, Refusal::Argument::kCells},
                    "the cells are inconsistent: no blob has them all");
    }
    return Status();
  }

 private:
  BlobSteps steps_;
  Source source_;
  size_t elements_per_flag_;
  std::vector<std::span<const uint32_t>> cell_indices_;
  std::vector<size_t> starts_ = {0};  // In elements.
};

// What the device must compute for an item to get its outputs.
Outputs Needs(const ProveView& item, Source source) {
  Outputs needs = item.outputs;
  needs.commitment |= item.expected_commitment || (needs.blob_proof && !item.challenge_commitment);
  needs.cells |= needs.blob_proof && source != Source::kBlob;  // The challenge hashes the blob.
  return needs;
}

Status ProveBatch(Lane& lane, const Resident& resident, ThreadPool& pool, Source source,
                  std::span<const ProveView> items, std::span<const size_t> batch,
                  std::span<Result<ProveResult>> results) {
  Outputs needs;
  std::vector<const Rope*> data;
  std::vector<std::span<const uint32_t>> cell_indices;
  for (const size_t index : batch) {
    const Outputs own = Needs(items[index], source);
    needs = {needs.commitment || own.commitment, needs.cell_proofs || own.cell_proofs,
             needs.cells || own.cells, needs.blob_proof || own.blob_proof};
    data.push_back(&items[index].data);
    cell_indices.emplace_back(items[index].cell_indices);
  }
  const uint32_t blobs = batch.size(), cells = 2 * resident.geometry.k;
  LoadedBatch loaded(lane, resident, pool, source, data, std::move(cell_indices));
  BlobSteps& steps = loaded.steps();
  const BlobBuffers& buffers = loaded.buffers();
  const uint32_t known_halves = source == Source::kBlob ? 1 : 0;
  if (needs.cells) {
    steps.ComputeCells(known_halves);
    FK20_RETURN_IF_ERROR(steps.Wait());
  }
  if (needs.cell_proofs) {
    steps.ProveCells(needs.commitment);
  } else if (needs.commitment) {
    steps.Commit(0, blobs);
  }
  // The cells are bulky, so they are copied out while the device works on the proofs.
  const auto extended = [&](size_t i) { return buffers.cells.host + i * 2 * kElementsPerBlob; };
  const auto blob = [&](size_t i) { return known_halves > 0 ? loaded.input(i) : extended(i); };
  std::vector<std::string> cell_bytes(blobs);
  pool.ForEach(
      needs.cells ? blobs : 0,
      [&](size_t i) {
        if (!items[batch[i]].outputs.cells) return;
        cell_bytes[i].reserve(2 * kBytesPerBlob);
        cell_bytes[i] += BytesOf(blob(i), kElementsPerBlob);
        cell_bytes[i] += BytesOf(extended(i) + kElementsPerBlob, kElementsPerBlob);
      },
      kCopyGrain);
  FK20_RETURN_IF_ERROR(steps.Wait());

  const auto finish = [&](size_t i) -> Result<ProveResult> {
    const ProveView& item = items[batch[i]];
    const CompressedPoint* proofs = buffers.proofs.host + i * (cells + needs.commitment);
    const std::string_view commitment =
        BytesOf(needs.cell_proofs ? proofs + cells : buffers.commitments.host + i);
    buffers.points.host[i] = Fr::Zero();
    FK20_RETURN_IF_ERROR(loaded.Fault(i));
    if (item.expected_commitment && *item.expected_commitment != commitment) {
      return Invalid("the blob does not match the given commitment: its own is 0x",
                     ToHex(commitment));
    }
    if (item.outputs.blob_proof) {
      buffers.points.host[i] =
          Challenge(blob(i), item.challenge_commitment ? *item.challenge_commitment : commitment);
    }
    ProveResult result;
    if (item.outputs.commitment) result.commitment = commitment;
    if (item.outputs.cell_proofs) result.cell_proofs = BytesOf(proofs, cells);
    result.cells = std::move(cell_bytes[i]);
    return result;
  };
  pool.ForEach(
      blobs, [&](size_t i) { results[batch[i]] = finish(i); }, needs.blob_proof ? 1 : blobs);
  if (!needs.blob_proof) return Status();

  steps.Divide();
  steps.Commit(blobs, blobs);
  FK20_RETURN_IF_ERROR(steps.Wait());
  for (size_t i = 0; i < blobs; ++i) {
    if (results[batch[i]].ok() && items[batch[i]].outputs.blob_proof) {
      results[batch[i]]->blob_proof = BytesOf(buffers.commitments.host + i);
    }
  }
  return Status();
}

template <typename Item>
std::vector<const Rope*> BlobsOf(std::span<const Item> items, std::span<const size_t> batch) {
  std::vector<const Rope*> blobs;
  for (const size_t index : batch) blobs.push_back(&items[index].blob);
  return blobs;
}

}  // namespace

Footprint Prover::Measure(const Resident& resident, size_t blobs) {
  Workspace workspace;
  const BlobBuffers buffers(workspace, resident, blobs);
  return workspace.used();
}

Footprint Prover::Measure(const Resident& resident) {
  Footprint footprint;  // A smaller batch may have a larger plan.
  for (size_t blobs = 1; blobs <= resident.BatchSize(); ++blobs) {
    footprint.Cover(Measure(resident, blobs));
  }
  return footprint;
}

template <typename T, typename Check, typename Batch>
Status Prover::RunBatches(std::vector<Result<T>>& results, Urgency urgency, Check check,
                          Batch batch) const {
  std::vector<Status> checks(results.size());
  pool_.ForEach(results.size(), [&](size_t i) { checks[i] = check(i); }, /*grain=*/32);
  std::vector<size_t> good;
  for (size_t i = 0; i < results.size(); ++i) {
    if (checks[i].ok()) {
      good.push_back(i);
    } else {
      results[i] = checks[i];
    }
  }
  const size_t size = resident_.BatchSize();
  const auto indices = [&](size_t n) {
    return std::span<const size_t>(good).subspan(n * size, std::min(size, good.size() - n * size));
  };
  const auto run = [&](Lane& lane, size_t n) -> Status {
    FK20_RETURN_IF_ERROR(batch(lane, indices(n)));
    for (const size_t i : indices(n)) {  // A device's fault spoils more than one item.
      if (results[i].status().code() == Code::kUnavailable) return results[i].status();
    }
    return {};
  };
  return lanes_.Run(urgency,
                    {.count = (good.size() + size - 1) / size,
                     .need = [&](size_t n) { return Measure(resident_, indices(n).size()); },
                     .run = run});
}

ResultForEach<ProveResult> Prover::Prove(std::span<const ProveView> items, Source source,
                                         Urgency urgency) const {
  std::vector<Result<ProveResult>> results(items.size());
  const auto check = [&](size_t i) {
    return CheckProveItem(items[i], source, resident_.geometry.l);
  };
  const auto prove = [&](Lane& lane, std::span<const size_t> batch) {
    return ProveBatch(lane, resident_, pool_, source, items, batch, results);
  };
  FK20_RETURN_IF_ERROR(RunBatches(results, urgency, check, prove));
  return results;
}

ResultForEach<Opening> Prover::Open(std::span<const OpenView> items, Urgency urgency) const {
  std::vector<Result<Opening>> results(items.size());
  std::vector<Fr> points(items.size());
  const auto check = [&](size_t i) -> Status {
    FK20_RETURN_IF_ERROR(CheckSize("the blob", items[i].blob.size(), kBytesPerBlob));
    FK20_ASSIGN_OR_RETURN(points[i], ParseElement("the point", items[i].point));
    return Status();
  };
  const auto open = [&](Lane& lane, std::span<const size_t> batch) -> Status {
    LoadedBatch loaded(lane, resident_, pool_, Source::kBlob, BlobsOf(items, batch));
    const BlobBuffers& buffers = loaded.buffers();
    for (size_t i = 0; i < batch.size(); ++i) buffers.points.host[i] = points[batch[i]];
    loaded.steps().Divide();
    const size_t commitments =
        std::ranges::any_of(batch, [&](size_t i) { return items[i].commit; }) ? batch.size() : 0;
    loaded.steps().Commit(batch.size() - commitments, commitments + batch.size());
    FK20_RETURN_IF_ERROR(loaded.steps().Wait());
    for (size_t i = 0; i < batch.size(); ++i) {
      const OpenView& item = items[batch[i]];
      results[batch[i]] =
          Opening{.commitment = item.commit ? buffers.commitments.host[i].bytes() : "",
                  .point = std::string(item.point),
                  .value = buffers.values.host[i].bytes(),
                  .proof = buffers.commitments.host[commitments + i].bytes()};
      if (const Status fault = loaded.Fault(i); !fault.ok()) results[batch[i]] = fault;
    }
    return Status();
  };
  FK20_RETURN_IF_ERROR(RunBatches(results, urgency, check, open));
  return results;
}

}  // namespace fk20
