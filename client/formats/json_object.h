// One JSON object's members, collected until its end tells which document it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/claims.h"
#include "client/formats/documents.h"
#include "client/formats/item.h"
#include "client/formats/reader.h"

namespace fk20::formats {

// Under a name that we do not know, a string this long is taken for data, and a shorter one for a
// note or a hash.
inline constexpr size_t kLongString = 16 << 10;

// The hex of the most blobs with their cell proofs. It bounds the objects that are open, together,
// and also the items that wait for a claim.
inline constexpr size_t kMaxHeldBytes = kMaxBlobsPerBundle * 2 * (kBytesPerBlob + (16 << 10));
absl::Status TooMuchAtOnce();

struct JsonValue {
  enum class Kind : uint8_t { kNull, kString, kOther };
  Kind kind = Kind::kNull;
  std::string text;  // A string's or a number's.
};

struct JsonMember {
  std::string key;  // As messages show it.
  std::string name;
  bool is_list = false;
  std::vector<JsonValue> values;  // Without those that are objects.
  Field field = Field::kOther;    // Once the document is known.
};

// What an object holds in its own members.
struct Contents {
  std::vector<Item> items;
  std::vector<Claim> claims;        // Those that are not yet part of an item.
  std::vector<JsonMember> unknown;  // Each has one long string.
  std::string whole_transaction;    // Still spelled.
};

class JsonObject {
 public:
  absl::Status AddMember(std::string key, std::string name);

  // These are about the last member.
  void MarkList() { members_.back().is_list = true; }
  absl::Status Add(JsonValue value);

  size_t bytes() const { return bytes_; }
  bool has_claims() const { return has_claims_; }

  // The text of a member that is one string or number, or else nothing.
  std::string_view Text(std::string_view name) const;
  std::optional<uint64_t> Number(std::string_view name) const;

  // Call it once, after the last member.
  absl::StatusOr<Contents> Interpret(const ReadOptions& options);

 private:
  const JsonMember* Find(std::string_view name) const;
  absl::StatusOr<std::vector<std::string>> Take(Field field);
  absl::StatusOr<std::vector<std::string>> TakeWithoutNulls(Field field);
  absl::StatusOr<std::string> TakeOne(Field field);
  absl::StatusOr<std::string> TakePacked(Field field, size_t entry_bytes);
  absl::StatusOr<std::vector<uint32_t>> TakeNumbers(Field field);
  size_t Count(Field field) const;

  BlockId ReadBlockId() const;
  std::string TakeBranch();
  absl::Status TakeColumn(Contents& contents);
  absl::Status TakeBlobs(Contents& contents);
  absl::Status TakeCellBatch(Contents& contents);
  absl::Status TakeCells(std::vector<uint32_t> indices, Record& record);
  absl::Status TakeEntry(Document::Kind kind, const ReadOptions& options, Contents& contents);
  absl::Status TakeTheRest(Contents& contents);

  std::vector<JsonMember> members_;
  size_t bytes_ = 0;
  bool has_claims_ = false;
};

}  // namespace fk20::formats
