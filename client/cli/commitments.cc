#include "client/cli/commitments.h"

#include <algorithm>

#include "client/cli/sources.h"
#include "client/formats/reader.h"
#include "kernels/status_macros.h"

namespace fk20::cli {

using formats::BadInput;

absl::Status CommitmentLists::Load(const std::string& path) {
  const auto on_file = [&](const InputFile& file, formats::Input& input) {
    const auto on_item = [&](formats::Item item) {
      auto* list = std::get_if<formats::Commitments>(&item);
      return list ? Add(file.name, std::move(*list)) : absl::OkStatus();
    };
    return formats::ReadBlobs(file.name, input,
                              {.format = formats::Format::kJson,
                               .on_item = on_item,
                               .allow_empty_block = true,
                               .only_commitments = true});
  };
  const absl::Status status =
      ForEachSource(ListFiles({&path, 1}), {.on_file = on_file, .on_warning = [](std::string) {}});
  if (!status.ok()) return BadInput("--commitments: %s", status.message());
  if (lists_.empty()) return BadInput("--commitments: %s has none", DisplayName(path));
  // They are there to be looked up, so each need not be.
  for (auto& [slot, list] : lists_) list.used = lists_.size() > 1;
  return absl::OkStatus();
}

absl::Status CommitmentLists::Add(const std::string& file, formats::Commitments list) {
  const List& known = lists_.try_emplace(list.slot, List{file, list.packed}).first->second;
  if (known.packed == list.packed) return absl::OkStatus();
  return BadInput("%s: its commitments differ from those in %s, and no slot tells them apart", file,
                  known.file);
}

const std::string* CommitmentLists::Find(std::optional<uint64_t> slot) const {
  auto found = lists_.find(slot);
  if (found == lists_.end() && lists_.size() == 1 && (!slot || !lists_.begin()->first)) {
    found = lists_.begin();
  }
  return found == lists_.end() ? nullptr : &found->second.packed;
}

const std::string* CommitmentLists::Use(std::optional<uint64_t> slot) {
  const std::string* packed = Find(slot);
  if (packed) (lists_.contains(slot) ? lists_[slot] : lists_.begin()->second).used = true;
  return packed;
}

absl::Status CommitmentLists::ExpectAllUsed() const {
  for (const auto& [slot, list] : lists_) {
    if (list.used) continue;
    return BadInput("%s: it has commitments, but no blobs or columns of their block came with them",
                    list.file);
  }
  return absl::OkStatus();
}

}  // namespace fk20::cli
