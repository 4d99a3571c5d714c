// Commitments, or their versioned hashes, that come in other files than their blobs or columns.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/input/entry.h"
#include "client/cli/input/files.h"
#include "client/formats/item.h"

namespace fk20::cli {

class CommitmentLists {
 public:
  // Reads --commitments: a file or a folder.
  absl::Status Load(const std::string& path, std::span<const std::string> exclude);

  // Adds the lists that these files will give, since blobs cannot wait for them as columns do. It
  // reads no pipe, and goes on past errors. It returns the first.
  absl::Status LookAhead(std::span<const File> files, std::span<const std::string> exclude);

  // Two different lists for one slot are an error.
  absl::Status Add(const std::string& file, formats::Commitments list);

  // The list for this slot, or else the only one if either has no slot, or else null.
  const formats::Commitments* Find(std::optional<uint64_t> slot) const;

  // The same, and the list counts as paired.
  const formats::Commitments* Use(std::optional<uint64_t> slot);

  // The same for a blob. One without a slot may have it as the last number in its file's name.
  const formats::Commitments* UseFor(const Entry& entry);

  // An error that names a file whose list has not been paired with anything.
  absl::Status ExpectAllUsed() const;

 private:
  struct List {
    std::string file;
    formats::Commitments values;
    bool used = false;
  };

  std::map<std::optional<uint64_t>, List> lists_;
};

// Gives a blob its commitment or its hash. A sidecar says which of its block's blobs it is, and any
// other file must hold them in order. False if the list has none for it.
bool ClaimFromList(const formats::Commitments& list, Entry& entry);

}  // namespace fk20::cli
