#include "client/cli/input/entry.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "client/formats/json.h"

namespace fk20::cli {

std::string Entry::Place() const {
  return absl::StrCat(file, slot ? absl::StrCat(": slot ", *slot) : "", ": blob ", index);
}

std::string Entry::SourceMembers() const {
  return absl::StrCat("\"file\": ", formats::QuoteJson(file),
                      slot ? absl::StrCat(", \"slot\": ", *slot) : "", ", \"index\": ", index);
}

absl::Status Entry::Blame(const absl::Status& status) const {
  absl::Status named(status.code(), absl::StrCat(Place(), ": ", status.message()));
  status.ForEachPayload(
      [&](std::string_view type, const absl::Cord& payload) { named.SetPayload(type, payload); });
  return named;
}

void Entry::Claim(const formats::Commitments& list, size_t position) {
  if (list.hashes.empty()) {
    draft.record.ClaimCommitment(list.packed.substr(position * kBytesPerPoint, kBytesPerPoint));
  } else {
    draft.record.ClaimVersionedHash(list.hashes.substr(position * kBytesPerHash, kBytesPerHash));
  }
}

absl::Status Entry::ExpectBlob() const {
  if (!record().blob.empty()) return absl::OkStatus();
  return formats::BadInput("it holds only some cells; use fk20 recover");
}

Entry ColumnBlock::EntryAt(size_t blob) const {
  const formats::Column& first = columns.front();
  Entry entry{.file = files.front(),
              .index = blob,
              .slot = first.block.slot,
              .draft = {.form = first.form, .block = first.block}};
  for (const std::string* packed : {&first.commitments, &first.block_commitments}) {
    if (packed->empty()) continue;
    entry.draft.record.ClaimCommitment(packed->substr(blob * kBytesPerPoint, kBytesPerPoint));
  }
  if (listed.size() > 0) entry.Claim(listed, blob);
  return entry;
}

}  // namespace fk20::cli
