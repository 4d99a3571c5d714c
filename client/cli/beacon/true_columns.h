// Keeps those of the nodes' columns that are true of a block's commitments.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "client/cli/beacon/beacon.h"

namespace fk20::cli {

class TrueColumns {
 public:
  TrueColumns(const formats::Commitments& block, const ColumnJudge& judge)
      : judge_(judge), kept_{.listed = block} {}

  // Reports each false one. It fails only if the judge does.
  absl::Status Add(const std::string& node, std::vector<formats::Column> columns,
                   std::vector<std::string>& warnings);

  // An error while they are too few to recover from: a false claim if the false ones would have
  // done.
  absl::Status Shortfall() const;

  ColumnBlock Take() && { return std::move(kept_); }

 private:
  const ColumnJudge& judge_;
  ColumnBlock kept_;
  std::bitset<formats::kColumns> true_, false_;
};

}  // namespace fk20::cli
