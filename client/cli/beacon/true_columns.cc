#include "client/cli/beacon/true_columns.h"

#include "absl/strings/str_cat.h"
#include "client/cli/output/false_claim.h"
#include "kernels/status_macros.h"

namespace fk20::cli {

using formats::Column;

absl::Status TrueColumns::Add(const std::string& node, std::vector<Column> columns,
                              std::vector<std::string>& warnings) {
  const formats::Commitments& block = kept_.listed;
  const auto drop = [&](const Column& column, std::string_view why) {
    false_.set(column.index);
    warnings.push_back(absl::StrCat("slot ", *block.slot, ": ", node, ": column ", column.index,
                                    " is false, and is dropped: ", why));
  };
  std::vector<Column> claims;
  for (Column& column : columns) {
    if (column.blobs() != block.size() || column.block.slot.value_or(*block.slot) != *block.slot ||
        (!column.commitments.empty() && column.commitments != block.packed)) {
      drop(column, "it is of another block");
    } else if (column.proofs.empty()) {
      drop(column, "it has no proofs");
    } else {
      column.block_commitments = block.packed;
      claims.push_back(std::move(column));
    }
  }
  if (claims.empty()) return absl::OkStatus();

  FK20_ASSIGN_OR_RETURN(const std::vector<Verdict> verdicts, judge_(claims));
  for (size_t i = 0; i < claims.size(); ++i) {
    Column& column = claims[i];
    if (verdicts[i].kind != Verdict::Kind::kValid) {
      drop(column, "its cell proofs do not hold");
    } else if (!true_[column.index]) {
      true_.set(column.index);
      column.proofs.clear();  // Recovery would compute them all again, to compare.
      column.form = formats::Form::kJson;
      column.block.slot = block.slot;
      kept_.columns.push_back(std::move(column));
      kept_.files.push_back(node);
    }
  }
  return absl::OkStatus();
}

absl::Status TrueColumns::Shortfall() const {
  constexpr size_t kHalf = formats::kColumns / 2;
  if (true_.count() >= kHalf) return absl::OkStatus();
  const std::string message = absl::StrCat(
      "the nodes serve ", true_.count(), " true columns and no blobs, and recovery needs ", kHalf);
  return (true_ | false_).count() >= kHalf ? FalseClaim(message)
                                           : absl::InvalidArgumentError(message);
}

}  // namespace fk20::cli
