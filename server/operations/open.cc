#include "proto/field_writer.h"
#include "server/operations/decoding.h"
#include "server/operations/self_check.h"
#include "server/operations/typed_request.h"

namespace fk20 {
namespace {

class Open final : public TypedRequest<OpenItem, absl::StatusOr<Opening>> {
  size_t Cost(const OpenItem&) const override { return kCostPerBlob; }

  Results Run(const Site& site, Items batch) const override {
    return site.engine.Open(batch, site.urgency);
  }

  absl::StatusOr<size_t> Check(const Site& site, Items batch,
                               std::span<const absl::StatusOr<Opening>> results) const override {
    Evidence evidence(site, Source::kBlob, cell_size);
    for (size_t i = 0; i < batch.size(); ++i) {
      if (!results[i].ok()) continue;
      if (results[i]->point != batch[i].point)
        return SelfCheckFailure("the engine opened the wrong point");
      evidence.AddCommitment(batch[i].blob, results[i]->commitment);
      evidence.AddOpening(*results[i]);
    }
    FK20_RETURN_IF_ERROR(evidence.Verify());
    return std::ranges::count_if(results, [](const auto& result) { return result.ok(); });
  }

  Answer Encode(absl::StatusOr<Opening> opening) const override {
    FK20_RETURN_IF_ERROR(opening.status());
    using M = v1::Opening;
    return FieldWriter()
        .Bytes(M::kCommitmentFieldNumber, std::move(opening->commitment))
        .Bytes(M::kPointFieldNumber, std::move(opening->point))
        .Bytes(M::kValueFieldNumber, std::move(opening->value))
        .Bytes(M::kProofFieldNumber, std::move(opening->proof))
        .Finish();
  }
};

DecodedRequest Decode(const absl::Cord& message, const Rules& rules, CallKind) {
  using M = v1::OpenRequest;
  BytesList blobs{"blobs", BlobsBound(rules)}, points{"points", BlobsBound(rules)};
  Terms terms;
  FK20_RETURN_IF_ERROR(ReadFields(message, "OpenRequest", Into(M::kBlobsFieldNumber, blobs),
                                  Into(M::kPointsFieldNumber, points),
                                  Into(M::kPriorityFieldNumber, terms.priority)));
  auto request = std::make_unique<Open>();
  FK20_RETURN_IF_ERROR(terms.Apply(rules, /*has_cells=*/false, *request));
  FK20_RETURN_IF_ERROR(points.CheckOneForEach(blobs));
  FK20_RETURN_IF_ERROR(CheckBlobSizes(blobs));
  for (size_t i = 0; i < blobs.values.size(); ++i) {
    request->items.push_back({std::move(blobs.values[i]), std::string(points.values[i])});
  }
  return request;
}

}  // namespace

extern constexpr Operation kOpen{"Open", "open", Operation::Unit::kBlobs, /*gives_verdicts=*/false,
                                 Decode};

}  // namespace fk20
