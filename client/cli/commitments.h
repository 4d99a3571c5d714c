// Commitments that come in other files than their blobs or columns.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/formats/item.h"

namespace fk20::cli {

class CommitmentLists {
 public:
  // Reads --commitments: a file or a folder.
  absl::Status Load(const std::string& path);

  // Two different lists for one slot are an error.
  absl::Status Add(const std::string& file, formats::Commitments list);

  // The packed list for this slot, or else the only one if either has no slot, or else null.
  const std::string* Find(std::optional<uint64_t> slot) const;

  // The same, and the list counts as paired.
  const std::string* Use(std::optional<uint64_t> slot);

  // An error that names a file whose list has not been paired with anything.
  absl::Status ExpectAllUsed() const;

 private:
  struct List {
    std::string file;
    std::string packed;
    bool used = false;
  };

  std::map<std::optional<uint64_t>, List> lists_;
};

}  // namespace fk20::cli
