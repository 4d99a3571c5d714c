#include "client/cli/input/commitments.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "client/cli/input/sources.h"
#include "client/formats/reader.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;
using formats::Commitments;

// Only blobs make a file larger, and it would be read twice for nothing.
constexpr uint64_t kMaxLookAheadBytes = 64 << 20;

std::optional<uint64_t> LastNumberIn(std::string_view path) {
  constexpr std::string_view kDigits = "0123456789";
  std::string_view name = path.substr(path.rfind('/') + 1);
  name = name.substr(0, name.find_last_of(kDigits) + 1);
  uint64_t number = 0;
  const bool found = absl::SimpleAtoi(name.substr(name.find_last_not_of(kDigits) + 1), &number);
  return found ? std::optional(number) : std::nullopt;
}

}  // namespace

absl::Status CommitmentLists::Load(const std::string& path, std::span<const std::string> exclude) {
  const auto on_file = [&](const InputFile& file, formats::Input& input) {
    const auto on_item = [&](formats::Item item) {
      auto* list = std::get_if<Commitments>(&item);
      return list ? Add(file.name, std::move(*list)) : absl::OkStatus();
    };
    return formats::ReadBlobs(file.name, input,
                              {.on_item = on_item,
                               .allow_empty_block = true,
                               .only_commitments = true,
                               .allow_lone_hashes = true});
  };
  // One that is named is meant, whatever is left out of the inputs.
  const std::vector<File> files = ListFiles({&path, 1});
  const absl::Status status = ForEachSource(
      files,
      {.on_file = on_file, .exclude = exclude.first(files[0].in_folder ? exclude.size() : 0)});
  if (!status.ok()) return BadInput("--commitments: %s", status.message());
  if (lists_.empty()) return BadInput("--commitments: %s has none", DisplayName(path));
  // They are there to be looked up, so each need not be.
  for (auto& [slot, list] : lists_) list.used = lists_.size() > 1;
  return absl::OkStatus();
}

absl::Status CommitmentLists::LookAhead(std::span<const File> files,
                                        std::span<const std::string> exclude) {
  std::vector<File> small;
  std::ranges::copy_if(files, std::back_inserter(small), [](const File& file) {
    return file.path != "-" && file.size && *file.size <= kMaxLookAheadBytes;
  });
  absl::Status first_error;
  const auto go_on = [&](const absl::Status& status) {
    if (!absl::IsCancelled(status)) first_error.Update(status);
    return absl::OkStatus();
  };
  const auto on_file = [&](const InputFile& file, formats::Input& input) {
    const auto on_item = [&](formats::Item item) {
      auto* list = std::get_if<Commitments>(&item);
      return list ? Add(file.name, std::move(*list)) : absl::CancelledError();
    };
    return go_on(
        formats::ReadBlobs(file.name, input, {.on_item = on_item, .allow_lone_hashes = true}));
  };
  ForEachSource(small, {.on_file = on_file, .on_error = go_on, .exclude = exclude}).IgnoreError();
  return first_error;
}

absl::Status CommitmentLists::Add(const std::string& file, Commitments list) {
  const List& known = lists_.try_emplace(list.slot, List{file, list}).first->second;
  if (known.values == list) return absl::OkStatus();
  return BadInput("%s: its commitments differ from those in %s, and no slot tells them apart", file,
                  known.file);
}

const Commitments* CommitmentLists::Find(std::optional<uint64_t> slot) const {
  auto found = lists_.find(slot);
  if (found == lists_.end() && lists_.size() == 1 && (!slot || !lists_.begin()->first)) {
    found = lists_.begin();
  }
  return found == lists_.end() ? nullptr : &found->second.values;
}

const Commitments* CommitmentLists::Use(std::optional<uint64_t> slot) {
  const Commitments* list = Find(slot);
  if (list) lists_.at(list->slot).used = true;
  return list;
}

const Commitments* CommitmentLists::UseFor(const Entry& entry) {
  const std::optional<uint64_t> slot = entry.draft.block.slot;
  const Commitments* list = Use(slot);
  return list || slot ? list : Use(LastNumberIn(entry.file));
}

absl::Status CommitmentLists::ExpectAllUsed() const {
  for (const auto& [slot, list] : lists_) {
    if (list.used) continue;
    return BadInput("%s: it has %s, but no blobs or columns of their block came with them",
                    list.file, list.values.packed.empty() ? "versioned hashes" : "commitments");
  }
  return absl::OkStatus();
}

bool ClaimFromList(const Commitments& list, Entry& entry) {
  formats::Record& record = entry.draft.record;
  uint64_t position = entry.draft.position.value_or(entry.index);
  // A transaction's blobs may be anywhere in their block.
  if (entry.draft.position && !list.hashes.empty()) {
    const size_t at = list.hashes.find(VersionedHash(record.commitment));
    position = at % kBytesPerHash == 0 ? at / kBytesPerHash : entry.index;
  }
  if (position >= list.size()) return false;
  entry.Claim(list, position);
  return true;
}

}  // namespace fk20::cli
