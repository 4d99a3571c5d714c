#include "client/formats/reader.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/formats/binary.h"
#include "client/formats/claims.h"
#include "client/formats/decimal.h"
#include "client/formats/json.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kGlanceBytes = 256;

std::string HashInFileName(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return VersionedHashNamed(name.substr(0, name.find('.')));
}

bool LooksLikeDigits(std::string_view head) {
  return HasHexPrefix(head) || std::ranges::all_of(head.substr(0, kGlanceBytes), [](char c) {
           return absl::ascii_isalnum(c) || IsPunctuation(c) || absl::StrContains("+/-_=", c);
         });
}

// Text that is also a valid blob. Hex with a prefix or a line end is only hex of the wrong length.
bool MayBeRawBlob(Input& input) {
  const std::string_view bytes = PeekHead(input);
  return bytes.size() == kBytesPerBlob && !FindBadElement(bytes) &&
         !absl::StrContains(bytes.substr(0, kGlanceBytes), "0x") &&
         !absl::ascii_isspace(bytes.back());
}

// True if each line is a document or a value of its own, going by the first.
bool HasLines(Input& text) {
  const std::string_view line = absl::StripAsciiWhitespace(text.PeekLine(kMaxJsonValueBytes));
  if (line.starts_with('{')) return line.ends_with('}');
  if (line.starts_with('[')) return line.ends_with(']');
  return line.size() > kBytesPerBlob;
}

// The rest of the current line. It reads from `text`, which must outlive it.
Input NextLine(Input& text) {
  return Input([&text, ended = false](std::string& buffer) mutable {
    if (ended) return absl::OkStatus();
    std::string_view piece = text.PeekSome();
    const size_t end = piece.find('\n');
    ended = end != piece.npos;
    if (ended) piece = piece.substr(0, end + 1);
    buffer += piece;
    text.Skip(piece.size());
    return absl::OkStatus();
  });
}

// Peels a file's layers: the character encoding, then JSON, hex or base64, then the container.
class Reader {
 public:
  Reader(std::string_view name, const ReadOptions& options)
      : name_(name),
        options_(options),
        named_hash_(options.with_claims ? HashInFileName(name) : "") {}

  absl::Status Read(Input& input) {
    const absl::Status status = FirstCause(input, ReadFile(input));
    FK20_RETURN_IF_ERROR(callback_status_);
    return status.ok() ? status : BadInput("%s: %s", name_, status.message());
  }

 private:
  absl::Status ReadFile(Input& input) {
    const Format format = options_.format;
    if (input.AtEnd()) {
      // SSZ spells an empty list as nothing at all, and so does a failed download.
      if (!input.status().ok() || !options_.allow_empty_block ||
          !absl::StrContains(name_, ".ssz")) {
        return BadInput("it is empty");
      }
      options_.on_warning("it is empty, and is taken for a block without blobs");
      return absl::OkStatus();
    }
    std::optional<Input> text = format == Format::kRaw ? std::nullopt : AsText(input);
    if (text) {
      const bool ambiguous = format == Format::kAuto && MayBeRawBlob(input);
      by_line_ = options_.on_bad_line && HasLines(*text);
      const absl::Status status =
          FirstCause(*text, by_line_ ? ReadLines(*text) : ReadText(*text, 1));
      if (!status.ok() && ambiguous && blobs_ == 0) {
        return BadInput("%s (it is text; --format=raw would take the characters for the bytes)",
                        status.message());
      }
      FK20_RETURN_IF_ERROR(status);
    } else if (format == Format::kHex || format == Format::kBase64 || format == Format::kJson) {
      return BadInput("it is not text");
    } else {
      FK20_RETURN_IF_ERROR((BinaryReader{options_, sink_}.Read(input)));
    }
    return answered_ ? absl::OkStatus() : BadInput("it holds no blobs");
  }

  absl::Status ReadLines(Input& text) {
    for (size_t number = 1; !text.AtEnd(); ++number) {
      Input line = NextLine(text);
      const bool blank = std::ranges::all_of(PeekHead(line), IsPunctuation);
      answered_ = false;
      absl::Status status = ReadText(line, number);
      FK20_RETURN_IF_ERROR(callback_status_);
      if (status.ok() && !answered_ && !blank) status = BadInput("it holds no blobs");
      if (!status.ok()) {
        const std::string place =
            status.message().starts_with("line ") ? "" : absl::StrCat("line ", number, ": ");
        FK20_RETURN_IF_ERROR(
            Called(options_.on_bad_line(BadInput("%s: %s%s", name_, place, status.message()))));
      }
      while (!line.AtEnd()) line.Skip(line.PeekSome().size());
    }
    answered_ = true;
    return absl::OkStatus();
  }

  absl::Status ReadText(Input& text, size_t first_line) {
    const Format format = options_.format;
    const std::string_view head = absl::StripLeadingAsciiWhitespace(PeekHead(text));
    if (head.starts_with('#') || head.starts_with("// ") || head.starts_with("```")) {
      return BadInput("it begins with a comment or a Markdown fence, which no format allows");
    }
    if (format == Format::kHex) return ReadValues(text, Alphabet::kHex, first_line);
    if (format == Format::kBase64) return ReadValues(text, Alphabet::kBase64, first_line);
    if (format == Format::kJson || head.starts_with('{') || head.starts_with('[')) {
      const auto on_end = [&](bool is_empty_block) {
        answered_ |= is_empty_block && (options_.allow_empty_block || by_line_);
        return Called(options_.on_document_end());
      };
      return ReadJson(text, options_, sink_, on_end);
    }
    if (format == Format::kAuto && LooksLikeDecimals(head)) return ReadDecimals(text, sink_);
    if (LooksLikeDigits(head)) return ReadValues(text, GuessAlphabet(head), first_line);
    return BadInput(
        "the format is not recognised: it is text, but not JSON, hex, base64 or decimal");
  }

  // One value to a line, or in any other layout.
  absl::Status ReadList(Input& text, Alphabet alphabet, size_t first_line) {
    std::string packed;
    for (ValueReader values(text, alphabet, first_line); values.Next();) {
      for (size_t before = packed.npos; std::exchange(before, packed.size()) != packed.size();) {
        FK20_RETURN_IF_ERROR(values.Decode(packed));
        if (packed.size() > kMaxBlobsPerBundle * kBytesPerPoint) {
          return BadInput("a list may be for at most %d blobs", kMaxBlobsPerBundle);
        }
      }
    }
    FK20_ASSIGN_OR_RETURN(Commitments list, ReadPackedList(std::move(packed)));
    return Emit(std::move(list));
  }

  absl::Status ReadValues(Input& text, Alphabet alphabet, size_t first_line) {
    if (options_.only_commitments && options_.allow_lone_hashes) {
      return ReadList(text, alphabet, first_line);
    }
    for (ValueReader values(text, alphabet, first_line); values.Next();) {
      const BinaryReader binary{options_, sink_, blobs_,
                                absl::StrCat(alphabet == Alphabet::kHex ? "hex" : "base64",
                                             " that begins on line ", values.line())};
      FK20_ASSIGN_OR_RETURN(std::string blob, values.TakeHexBlob());
      Input bytes([&](std::string& buffer) { return values.Decode(buffer); });
      const absl::Status status =
          blob.empty() ? binary.Read(bytes) : binary.ReadValue(std::move(blob));
      FK20_RETURN_IF_ERROR(FirstCause(bytes, status));
    }
    return absl::OkStatus();
  }

  absl::Status Emit(Item item) {
    if (const auto* list = std::get_if<Commitments>(&item); list && list->size() == 0) {
      answered_ |= options_.allow_empty_block || by_line_;
      return absl::OkStatus();
    }
    answered_ = true;
    if (auto* transaction = std::get_if<Transaction>(&item)) {
      blobs_ += transaction->bundle.blobs.size();
      return Called(options_.on_transaction(std::move(*transaction)));
    }
    Draft* draft = std::get_if<Draft>(&item);
    if (draft && draft->list_depth == 0 && !named_hash_.empty()) {
      if (blobs_ > 0) return BadInput("it is named for one versioned hash, but holds more blobs");
      draft->record.ClaimVersionedHash(named_hash_);
    }
    blobs_ += draft != nullptr;
    if (options_.on_item) return Called(options_.on_item(std::move(item)));

    if (std::holds_alternative<Column>(item)) return BadInput("it holds data columns, not blobs");
    if (!draft || draft->evaluation) return BadInput("it has commitments, but not their blobs");
    if (const absl::Status status = draft->Finish(); !status.ok()) {
      return BadInput("%sblob %d: %s", draft->json_path, blobs_ - 1, status.message());
    }
    return Called(options_.on_record(std::move(draft->record)));
  }

  absl::Status Called(const absl::Status& result) {
    callback_status_.Update(result);
    return result;
  }

  const std::string_view name_;
  const ReadOptions& options_;
  const std::string named_hash_;
  const ItemSink sink_ = [this](Item item) { return Emit(std::move(item)); };
  size_t blobs_ = 0;
  bool by_line_ = false;
  bool answered_ = false;  // The caller has got something, or is content with nothing.
  absl::Status callback_status_;
};

}  // namespace

absl::Status ReadBlobs(std::string_view name, Input& input, const ReadOptions& options) {
  return Reader(name, options).Read(input);
}

}  // namespace fk20::formats
