#include "server/operations/verdict_request.h"

namespace fk20 {
namespace {

class VerifyCells final : public VerdictRequest<CellBatch> {
  size_t Cost(const CellBatch& batch) const override {
    return std::max<size_t>(1, batch.cell_indices.size());
  }

  Results Run(const Site& site, Items batches) const override {
    return site.engine.VerifyCells(batches, cell_size, site.urgency);
  }
};

// `cells` counts over all the batches of a request.
absl::Status DecodeBatch(const absl::Cord& message, Bound bound, size_t& cells, CellBatch& batch) {
  using M = v1::CellBatch;
  const auto indices = [&](FieldReader& reader) {
    reader.ForEachUint32([&](uint32_t index) {
      if (bound.Allows(cells++, "cells", reader)) batch.cell_indices.push_back(index);
    });
  };
  return ReadFields(message, "CellBatch", Into(M::kCommitmentsFieldNumber, batch.commitments),
                    Into(M::kCellIndicesFieldNumber, indices),
                    Into(M::kCellsFieldNumber, batch.cells),
                    Into(M::kProofsFieldNumber, batch.proofs));
}

DecodedRequest Decode(const absl::Cord& message, const Rules& rules, CallKind) {
  using M = v1::VerifyCellsRequest;
  auto request = std::make_unique<VerifyCells>();
  const Bound bound{rules.limits.max_cells_per_request, "max_cells_per_request"};
  size_t cells = 0;
  const auto batch = [&](FieldReader& reader) {
    if (!bound.Allows(request->size(), "batches", reader)) return;
    reader.Update(DecodeBatch(reader.Bytes(), bound, cells, request->items.emplace_back()));
  };
  Terms terms;
  FK20_RETURN_IF_ERROR(ReadFields(message, "VerifyCellsRequest",
                                  Into(M::kBatchesFieldNumber, batch),
                                  Into(M::kFieldElementsPerCellFieldNumber, terms.cell_size),
                                  Into(M::kPriorityFieldNumber, terms.priority)));
  FK20_RETURN_IF_ERROR(terms.Apply(rules, /*has_cells=*/true, *request));
  return request;
}

}  // namespace

extern constexpr Operation kVerifyCells{"VerifyCells", "verify_cells", Operation::Unit::kCells,
                                        /*gives_verdicts=*/true, Decode};

}  // namespace fk20
