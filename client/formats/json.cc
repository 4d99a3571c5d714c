#include "client/formats/json.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "client/formats/json_feed.h"
#include "client/formats/json_walker.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

using Json = nlohmann::json;
using Kind = JsonValue::Kind;

// nlohmann's SAX interface, whose method names these are.
class Events {
 public:
  Events(JsonFeed& feed, JsonWalker& walker) : feed_(feed), walker_(walker) {}

  const absl::Status& status() const { return status_; }

  bool null() { return Value(Kind::kNull, ""); }
  bool boolean(bool) { return Value(Kind::kOther, ""); }
  bool binary(Json::binary_t&) { return Value(Kind::kOther, ""); }
  bool number_integer(int64_t number) { return Value(Kind::kOther, absl::StrCat(number)); }
  bool number_unsigned(uint64_t number) { return Value(Kind::kOther, absl::StrCat(number)); }
  bool number_float(double, const std::string& text) { return Value(Kind::kOther, text); }
  bool string(std::string& rest) { return Value(Kind::kString, feed_.Complete(rest)); }
  bool key(std::string& rest) { return Check(walker_.Key(feed_.Complete(rest))); }
  bool start_object(size_t) { return Check(walker_.Enter(/*is_list=*/false)); }
  bool start_array(size_t) { return Check(walker_.Enter(/*is_list=*/true)); }
  bool end_object() { return Check(walker_.Leave()); }
  bool end_array() { return Check(walker_.Leave()); }

  bool parse_error(size_t, const std::string&, const Json::exception& error) {
    if (feed_.overflowed()) {
      return Check(walker_.AtPath(
          BadInput("a value is longer than the limit of %d bytes", kMaxJsonValueBytes)));
    }
    // Drop the exception's id, its column, which does not count the digits, and the token.
    std::string message = error.what();
    message = message.substr(message.find("] ") + 2);
    message = message.substr(0, std::min<size_t>(message.find("; last read"), 256));
    if (const size_t column = message.find(", column "); column != message.npos) {
      message.erase(column, message.find(':', column) - column);
    }
    return Check(walker_.AtPath(BadInput("the JSON is malformed or truncated: %s", message)));
  }

 private:
  bool Value(Kind kind, std::string text) { return Check(walker_.Value({kind, std::move(text)})); }

  bool Check(absl::Status status) {
    feed_.StartToken();
    status_ = std::move(status);
    return status_.ok();
  }

  JsonFeed& feed_;
  JsonWalker& walker_;
  absl::Status status_;
};

}  // namespace

absl::Status ReadJson(Input& text, const ReadOptions& options, const ItemSink& sink,
                      absl::FunctionRef<absl::Status(bool)> on_end) {
  JsonFeed feed(text);
  while (feed.SkipWhiteSpace()) {
    JsonWalker walker(options, sink);
    Events events(feed, walker);
    Json::sax_parse(feed.iterator(), feed.iterator(), &events, Json::input_format_t::json,
                    /*strict=*/false);
    if (!events.status().ok()) {
      FK20_RETURN_IF_ERROR(walker.Abandon());
      return events.status();
    }
    FK20_RETURN_IF_ERROR(walker.Finish());
    FK20_RETURN_IF_ERROR(on_end(walker.is_empty_block()));
  }
  if (!feed.overflowed()) return absl::OkStatus();
  return BadInput("there are more than %d bytes of white space", kMaxJsonValueBytes);
}

std::string QuoteJson(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace fk20::formats
