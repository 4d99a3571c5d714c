// Follows the parser through one JSON document, and turns it into items.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/formats/claims.h"
#include "client/formats/json_object.h"

namespace fk20::formats {

// A claim belongs to the blobs of the smallest object that holds both. It may come after them, so
// items are held until no open object could still claim them, or until they are too many. Then
// they go to the sink, and a claim that comes too late is an error.
class JsonWalker {
 public:
  JsonWalker(const ReadOptions& options, const ItemSink& sink) : options_(options), sink_(sink) {}

  // The parser's events. An error begins with its path.
  absl::Status Enter(bool is_list);
  absl::Status Key(std::string key);
  absl::Status Value(JsonValue value);
  absl::Status Leave();

  // After the last event, or after an error: each hands over the items that are still held.
  absl::Status Finish();
  absl::Status Abandon();

  bool is_empty_block() const { return has_empty_list_ && released_ == 0; }

  absl::Status AtPath(const absl::Status& status) const;

 private:
  // An object or a list that the parser is inside of.
  struct Level {
    bool is_list = false;
    bool is_ignored = false;  // It lies in a member that is.
    bool in_header = false;
    // Of the current member. A list has those of the member that it is in.
    std::string key;
    std::string name;
    Field field = Field::kOther;
    std::string named_hash;

    size_t first_item = 0;        // Counting the released ones.
    size_t first_value_item = 0;  // The same for the current value.
    std::vector<Claim> claims;
    JsonObject object;

    size_t index = 0;
    bool has_data = false;
    bool has_other_values = false;
    std::vector<std::string> short_values;  // While there are no more than a blob's elements.
  };

  size_t item_count() const { return released_ + held_.size(); }
  std::span<Item> ItemsFrom(size_t first) { return std::span(held_).subspan(first - released_); }
  size_t ListDepth() const;
  JsonObject* Owner();
  std::string Path() const;

  absl::Status TakeValue(JsonValue value);
  absl::Status TakeUnknown(JsonValue value);
  absl::Status ReadLongString(std::string text);
  void Hold(Item item);

  absl::Status CloseList(Level& list);
  absl::Status CloseObject(Level& level);
  absl::Status MergeTransaction(size_t first_item, std::string text);
  absl::Status PassUp(std::vector<Claim> claims);
  absl::Status EndValue();
  absl::Status Release(size_t end);

  const ReadOptions& options_;
  const ItemSink& sink_;
  std::vector<Level> levels_;
  std::vector<Item> held_;
  size_t held_bytes_ = 0;
  size_t released_ = 0;
  size_t nulls_ = 0;
  std::vector<Claim> unpaired_;  // Those that have left the outermost level.
  size_t claimed_values_ = 0;    // In all the claims that wait.
  bool has_empty_list_ = false;
  bool doubtful_ = false;  // What is held must not be handed over after an error.
  std::string complaint_;  // What the document says, if it turns out to be an error reply.
};

}  // namespace fk20::formats
