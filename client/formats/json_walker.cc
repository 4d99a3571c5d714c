#include "client/formats/json_walker.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/formats/binary.h"
#include "client/formats/decimal.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kMaxKeyBytes = 80;
constexpr size_t kMaxMessageBytes = 300;
constexpr size_t kMaxElementDigits = 256;
constexpr size_t kMaxNamedNulls = 128;
// More than any block has blobs, and all of its columns. Claims that come first raise the bound.
constexpr size_t kMaxHeldItems = kColumns;
constexpr size_t kMaxClaimedValues = kMaxBlobsPerBundle * (kColumns + 4);

absl::Status ErrorReply(std::string_view message) {
  return BadInput("this is an error response: %s",
                  absl::Utf8SafeCHexEscape(message.substr(0, kMaxMessageBytes)));
}

// A long value or a long path counts for several.
size_t CountValues(std::span<const Claim> claims) {
  constexpr size_t kUsualBytes = 64;
  size_t count = 0;
  for (const Claim& claim : claims) {
    count += std::max<size_t>(claim.values.size(), 1) + claim.object.size() / kUsualBytes;
    for (const std::string& value : claim.values) count += value.size() / kUsualBytes;
  }
  return count;
}

// Of the parts whose size only the file decides.
size_t BytesOf(const Item& item) {
  if (const auto* column = std::get_if<Column>(&item)) return column->cells.size();
  if (const auto* transaction = std::get_if<Transaction>(&item)) {
    return transaction->body.size() + transaction->bundle.blobs.size() * kBytesPerBlob;
  }
  const auto* draft = std::get_if<Draft>(&item);
  if (!draft) return 0;
  size_t bytes = draft->blob_text.size() + draft->record.blob.size();
  for (const auto& [index, cell] : draft->record.cells) bytes += cell.size();
  if (const auto& claim = draft->evaluation) bytes += claim->point.size() + claim->value.size();
  return bytes;
}

// All of the values, decoded by `parse`, or nothing if one does not have `entry_bytes`.
std::string Join(std::span<const std::string> values, size_t entry_bytes, auto parse) {
  std::string packed;
  for (const std::string& value : values) {
    const std::string bytes = parse(value).value_or("");
    if (bytes.size() != entry_bytes) return "";
    packed += bytes;
  }
  return packed;
}

}  // namespace

absl::Status JsonWalker::Enter(bool is_list) {
  if (levels_.size() == kMaxJsonDepth) {
    return AtPath(BadInput("the JSON is nested more than %d deep", kMaxJsonDepth));
  }
  Level level{.is_list = is_list, .first_item = item_count(), .first_value_item = item_count()};
  if (!levels_.empty()) {
    const Level& parent = levels_.back();
    level.is_ignored = parent.field == Field::kIgnored || (is_list && parent.name == "input");
    level.in_header = !is_list && (parent.in_header || parent.field == Field::kHeader);
    if (is_list) level.name = parent.name;
    level.field = level.is_ignored ? Field::kIgnored : parent.field;
    if (is_list && !parent.is_list && !parent.is_ignored) Owner()->MarkList();
  }
  levels_.push_back(std::move(level));
  return absl::OkStatus();
}

absl::Status JsonWalker::Key(std::string key) {
  Level& level = levels_.back();
  key.resize(std::min(key.size(), kMaxKeyBytes));
  level.key = absl::Utf8SafeCHexEscape(key);
  if (level.is_ignored) return absl::OkStatus();
  level.name = NormalName(key);
  level.field = GuessField(level.name);
  level.named_hash = options_.with_claims ? VersionedHashNamed(key) : "";
  if (IsClaim(level.field) && !options_.with_claims) level.field = Field::kIgnored;
  return AtPath(Owner()->AddMember(level.key, level.name));
}

absl::Status JsonWalker::Value(JsonValue value) {
  FK20_RETURN_IF_ERROR(AtPath(TakeValue(std::move(value))));
  size_t bytes = 0;
  for (const Level& level : levels_) bytes += level.object.bytes();
  if (bytes > kMaxHeldBytes) return AtPath(TooMuchAtOnce());
  return EndValue();
}

absl::Status JsonWalker::Leave() {
  Level level = std::move(levels_.back());
  levels_.pop_back();
  if (!level.is_ignored && !level.in_header) {
    FK20_RETURN_IF_ERROR(level.is_list ? CloseList(level) : AtPath(CloseObject(level)));
    FK20_RETURN_IF_ERROR(AtPath(PassUp(std::move(level.claims))));
  }
  return EndValue();
}

absl::Status JsonWalker::Finish() {
  if (nulls_ > kMaxNamedNulls) {
    options_.on_warning(absl::StrCat(nulls_ - kMaxNamedNulls, " more are null, and are left out"));
  }
  FK20_ASSIGN_OR_RETURN(std::vector<Commitments> blocks,
                        WithoutBlobs(unpaired_, options_.allow_lone_hashes));
  for (Commitments& block : blocks) Hold(std::move(block));
  if (item_count() == 0 && !complaint_.empty()) return ErrorReply(complaint_);
  return Release(item_count());
}

absl::Status JsonWalker::Abandon() {
  const bool claimed = std::ranges::any_of(levels_, [&](const Level& level) {
    return level.first_item < item_count() && (!level.claims.empty() || level.object.has_claims());
  });
  return doubtful_ || (claimed && options_.with_claims) ? absl::OkStatus() : Release(item_count());
}

size_t JsonWalker::ListDepth() const { return std::ranges::count(levels_, true, &Level::is_list); }

// The object that the current value is a member of.
JsonObject* JsonWalker::Owner() {
  const auto owner = std::find_if(levels_.rbegin(), levels_.rend(), [](const Level& level) {
    return !level.is_list && !level.in_header;
  });
  return owner == levels_.rend() ? nullptr : &owner->object;
}

absl::Status JsonWalker::TakeValue(JsonValue value) {
  if (levels_.empty()) return TakeUnknown(std::move(value));
  const Level& level = levels_.back();
  if (level.field == Field::kIgnored) return absl::OkStatus();
  if (value.kind == JsonValue::Kind::kNull && !level.is_list && level.field != Field::kBlob) {
    has_empty_list_ |= ListsBlobs(level.name) && level.name != "result";  // As Go writes one.
    if (level.named_hash.empty()) return absl::OkStatus();
    return TakeUnknown(std::move(value));
  }
  if (level.field != Field::kOther) return Owner()->Add(std::move(value));
  // What stands under a versioned hash is a blob, however short, unless it is another hash.
  const bool is_data =
      value.text.size() >= kLongString || (!level.named_hash.empty() && HasHexPrefix(value.text) &&
                                           value.text.size() != 2 + 2 * kBytesPerHash);
  if (level.is_list) return TakeUnknown(std::move(value));
  if (is_data && !IsAmbiguous(level.name)) return ReadLongString(std::move(value.text));
  return Owner()->Add(std::move(value));
}

absl::Status JsonWalker::TakeUnknown(JsonValue value) {
  if (value.kind == JsonValue::Kind::kNull) {
    if (!levels_.empty() && ++nulls_ <= kMaxNamedNulls) {
      options_.on_warning(absl::StrCat(Path(), " is null, and is left out"));
    }
    return absl::OkStatus();
  }
  const bool is_data = value.text.size() >= kLongString;
  if (!levels_.empty()) {
    // A short string among blobs is a truncated blob, and must not be passed over.
    Level& list = levels_.back();
    (is_data ? list.has_data : list.has_other_values) = true;
    if (list.has_data && list.has_other_values) {
      return BadInput("the list has both blobs and values that are too short to be blobs");
    }
    if (value.text.size() <= kMaxElementDigits && list.index < kElementsPerBlob &&
        (list.name.empty() || list.name == "data")) {
      list.short_values.push_back(value.text);
    }
  }
  return is_data ? ReadLongString(std::move(value.text)) : absl::OkStatus();
}

absl::Status JsonWalker::ReadLongString(std::string text) {
  if (options_.only_commitments) return absl::OkStatus();
  const ItemSink hold = [&](Item item) {
    Hold(std::move(item));
    return absl::OkStatus();
  };
  return BinaryReader{options_, hold, item_count(), "string"}.ReadValue(std::move(text));
}

void JsonWalker::Hold(Item item) {
  if (auto* draft = std::get_if<Draft>(&item)) {
    draft->list_depth += ListDepth();
    if (const std::string path = Path(); !path.empty()) draft->json_path = path + ": ";
    if (draft->form == Form::kSsz) draft->form = Form::kJson;
  }
  held_bytes_ += BytesOf(item);
  held_.push_back(std::move(item));
}

absl::Status JsonWalker::CloseList(Level& list) {
  has_empty_list_ |= ListsBlobs(list.name) && (list.index == 0 || list.name == "transactions");
  if (list.index == list.short_values.size()) {
    std::string blob = Join(list.short_values, kBytesPerElement, ParseDecimal);
    if (blob.size() == kBytesPerBlob) Hold(Draft{.record = {.blob = absl::Cord(std::move(blob))}});
    const auto join = [&](bool wanted, size_t entry_bytes) {
      const bool is_sought = wanted && options_.only_commitments;
      return is_sought ? Join(list.short_values, entry_bytes, DecodeValue) : "";
    };
    const Commitments plain{.packed = join(true, kBytesPerPoint),
                            .hashes = join(options_.allow_lone_hashes, kBytesPerHash)};
    if (plain.size() > 0) Hold(plain);
  }
  // The entries of a list stand each for itself, so one's claims are not about another's blobs.
  claimed_values_ -= CountValues(list.claims);
  std::erase_if(list.claims, [](const Claim& claim) { return claim.values.empty(); });
  claimed_values_ += CountValues(list.claims);
  if (list.claims.empty() || list.first_item == item_count()) return absl::OkStatus();
  return Unpaired(list.claims.front());
}

absl::Status JsonWalker::CloseObject(Level& level) {
  JsonObject& object = level.object;
  const std::string_view message = object.Text("message"), error = object.Text("error");
  if (!message.empty() && !levels_.empty() && levels_.back().name == "error") {
    return ErrorReply(message);
  }
  if (levels_.empty()) complaint_ = message.empty() ? error : message;
  const std::optional<uint64_t> slot = object.Number("slot");
  const bool before_fulu = object.Text("version") == "deneb" || object.Text("version") == "electra";

  const bool has_claims = !level.claims.empty() || (object.has_claims() && options_.with_claims);
  doubtful_ = has_claims && level.first_item < item_count();
  FK20_ASSIGN_OR_RETURN(Contents contents, object.Interpret(options_));
  doubtful_ = has_claims;
  for (Item& item : contents.items) Hold(std::move(item));
  for (JsonMember& member : contents.unknown) {
    const absl::Status status = ReadLongString(std::move(member.values[0].text));
    if (!status.ok()) return BadInput("%s: %s", member.key, status.message());
  }
  if (!contents.whole_transaction.empty()) {
    FK20_RETURN_IF_ERROR(MergeTransaction(level.first_item, std::move(contents.whole_transaction)));
  }

  for (Claim& claim : contents.claims) claim.object = Path();
  claimed_values_ += CountValues(contents.claims);
  std::ranges::move(contents.claims, std::back_inserter(level.claims));
  for (Claim& claim : level.claims) claim.slot = claim.slot ? claim.slot : slot;
  if (!level.claims.empty() && level.first_item < item_count()) {
    if (level.first_item < released_) {
      return BadInput("%s: it comes after more than %d blobs, too late to be paired with them",
                      level.claims.front().key, kMaxHeldItems);
    }
    FK20_RETURN_IF_ERROR(Pair(level.claims, ItemsFrom(level.first_item)));
    claimed_values_ -= CountValues(std::exchange(level.claims, {}));
  }
  for (Item& item : ItemsFrom(std::max(level.first_item, released_))) {
    auto* draft = std::get_if<Draft>(&item);
    if (draft && before_fulu) draft->may_have_placeholder = false;
  }
  doubtful_ = false;
  return absl::OkStatus();
}

// A signer's reply has the transaction twice. Its blobs count once, with the claims of both.
absl::Status JsonWalker::MergeTransaction(size_t first_item, std::string text) {
  if (first_item < released_) return BadInput("the transaction has too many blobs");
  std::vector<Item> copies;
  for (const Item& item : ItemsFrom(first_item))
    held_bytes_ -= std::min(held_bytes_, BytesOf(item));
  std::ranges::move(ItemsFrom(first_item), std::back_inserter(copies));
  held_.resize(first_item - released_);
  doubtful_ = true;
  FK20_RETURN_IF_ERROR(ReadLongString(std::move(text)));

  const std::span<Item> items = ItemsFrom(first_item);
  const auto* transaction = std::get_if<Transaction>(items.empty() ? nullptr : &items[0]);
  const size_t count = transaction ? transaction->bundle.blobs.size() : items.size();
  absl::Status mismatch = BadInput("\"raw\" and \"tx\" hold different blobs");
  if (!copies.empty() && copies.size() != count) return mismatch;
  for (size_t i = 0; i < copies.size(); ++i) {
    Draft* copy = std::get_if<Draft>(&copies[i]);
    Draft* draft = transaction ? nullptr : std::get_if<Draft>(&items[i]);
    if (!copy || (!transaction && !draft)) return mismatch;
    FK20_RETURN_IF_ERROR(copy->Finish());
    const Record& record = copy->record;
    if (transaction ? record.blob != transaction->bundle.blobs[i]
                    : record.blob != draft->record.blob) {
      return mismatch;
    }
    if (draft) FK20_RETURN_IF_ERROR(Pair(ClaimsOf(record, "tx"), items.subspan(i, 1)));
  }
  return absl::OkStatus();
}

absl::Status JsonWalker::PassUp(std::vector<Claim> claims) {
  if (claimed_values_ > kMaxClaimedValues) {
    return BadInput("it has commitments or proofs of more than %d blobs, but not those blobs",
                    kMaxBlobsPerBundle);
  }
  std::ranges::move(claims,
                    std::back_inserter(levels_.empty() ? unpaired_ : levels_.back().claims));
  return absl::OkStatus();
}

absl::Status JsonWalker::EndValue() {
  if (levels_.empty()) return absl::OkStatus();
  Level& level = levels_.back();
  if (!level.named_hash.empty() && level.first_value_item >= released_) {
    const std::span<Item> items = ItemsFrom(level.first_value_item);
    Draft* draft = items.size() == 1 ? std::get_if<Draft>(&items[0]) : nullptr;
    if (draft && draft->list_depth == ListDepth())
      draft->record.ClaimVersionedHash(level.named_hash);
  }
  ++level.index;
  if (std::exchange(level.first_value_item, item_count()) == item_count()) return absl::OkStatus();

  // Keep the items of the outermost level that has all of its own, and not too many.
  if (held_bytes_ > kMaxHeldBytes) return Release(item_count());
  for (const Level& open : levels_) {
    const bool awaited = !open.claims.empty() || open.object.has_claims();
    if (open.first_item >= released_ &&
        item_count() - open.first_item <= (awaited ? kMaxBlobsPerBundle : kMaxHeldItems)) {
      return Release(open.first_item);
    }
  }
  return Release(item_count());
}

absl::Status JsonWalker::Release(size_t end) {
  const size_t count = end - std::exchange(released_, end);
  for (size_t i = 0; i < count; ++i) held_bytes_ -= std::min(held_bytes_, BytesOf(held_[i]));
  absl::Status status;
  for (size_t i = 0; i < count && status.ok(); ++i) status = sink_(std::move(held_[i]));
  held_.erase(held_.begin(), held_.begin() + count);
  doubtful_ |= !status.ok();
  return status;
}

std::string JsonWalker::Path() const {
  std::string path;
  for (const Level& level : levels_) {
    if (level.is_list) absl::StrAppend(&path, "[", level.index, "]");
    if (!level.key.empty()) absl::StrAppend(&path, path.empty() ? "" : ".", level.key);
  }
  return path;
}

absl::Status JsonWalker::AtPath(const absl::Status& status) const {
  if (status.ok()) return status;
  const std::string path = Path();
  return path.empty() ? status : BadInput("%s: %s", path, status.message());
}

}  // namespace fk20::formats
