// What Prove and Recover share: everything from their options on.
#pragma once

#include <cstdint>
#include <vector>

#include "server/operations/decoding.h"
#include "server/operations/typed_request.h"

namespace fk20 {

class BlobRequest final : public TypedRequest<ProveItem, absl::StatusOr<ProveResult>> {
 public:
  // Reads one occurrence of the `options` field.
  void ReadOptions(FieldReader& reader);

  // Once the items are in.
  absl::Status Complete(const Rules& rules, Source source, Outputs default_outputs);

  size_t BulkReplyBytes() const override;

 private:
  size_t Cost(const ProveItem&) const override { return kCostPerBlob; }
  void AddEvidence(ProveItem& item) const override;
  Results Run(const Site& site, Items batch) const override;
  absl::StatusOr<size_t> Check(const Site& site, Items batch,
                               std::span<const absl::StatusOr<ProveResult>> results) const override;
  Answer Encode(absl::StatusOr<ProveResult> result) const override;

  absl::Status CheckCellIndices() const;

  Terms terms_;
  Source source_ = Source::kBlob;
  Outputs outputs_;
  std::vector<uint32_t> cell_indices_;  // Those to return. None means all.
};

}  // namespace fk20
