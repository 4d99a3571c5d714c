#include "client/formats/reader.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/formats/json.h"
#include "client/formats/ssz.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

// Enough to recognise a transaction or a bundle.
constexpr size_t kSignatureBytes = 256;

// An input's own failure explains whatever its reader made of the early end.
absl::Status FirstCause(const Input& input, const absl::Status& reader_status) {
  return input.status().ok() ? reader_status : input.status();
}

// Peels a file's layers: the character encoding, then JSON, hex or base64, then the container.
class Reader {
 public:
  explicit Reader(const ReadOptions& options) : options_(options), format_(options.format) {}

  const absl::Status& callback_status() const { return callback_status_; }

  absl::Status ReadFile(Input& input) {
    if (input.AtEnd()) return BadInput("it is empty");
    const bool has_raw_size = input.Peek(kHeadBytes).size() % kBytesPerBlob == 0;
    std::optional<Input> text = format_ == Format::kRaw ? std::nullopt : AsText(input);
    if (text) {
      if (absl::Status status = FirstCause(*text, ReadText(*text)); !status.ok()) {
        if (!has_raw_size || format_ != Format::kAuto || blobs_ != 0) return status;
        return BadInput("%s (it is text; if it is meant as raw bytes, use --format=raw)",
                        status.message());
      }
    } else if (format_ == Format::kHex || format_ == Format::kBase64 || format_ == Format::kJson) {
      return BadInput("it is not text");
    } else {
      FK20_RETURN_IF_ERROR(ReadBinary(input, ""));
    }
    return blobs_ == 0 ? BadInput("it holds no blobs") : absl::OkStatus();
  }

 private:
  absl::Status ReadText(Input& text) {
    const std::string_view head = absl::StripLeadingAsciiWhitespace(text.Peek(kHeadBytes));
    if (head.starts_with('#') || head.starts_with("// ") || head.starts_with("```")) {
      return BadInput("it begins with a comment or a Markdown fence, which no format allows");
    }
    const bool forced = format_ == Format::kHex || format_ == Format::kBase64;
    if (format_ == Format::kJson || (!forced && (head.starts_with('{') || head.starts_with('[')))) {
      return ReadJsonText(text);
    }
    const bool hex = forced ? format_ == Format::kHex : GuessAlphabet(head) == Alphabet::kHex;
    ValueReader values(text, hex ? Alphabet::kHex : Alphabet::kBase64);
    while (values.Next()) {
      const std::string spelling =
          absl::StrCat(hex ? "hex" : "base64", " that begins on line ", values.line());
      Input bytes([&](std::string& buffer) { return values.Decode(buffer); });
      FK20_RETURN_IF_ERROR(FirstCause(bytes, ReadBinary(bytes, spelling)));
    }
    return absl::OkStatus();
  }

  absl::Status ReadJsonText(Input& text) {
    const auto on_bytes = [&](std::string bytes) {
      Input input(std::move(bytes));
      return ReadBinary(input, "string");
    };
    const auto on_null = [&](std::string_view path) {
      options_.on_warning(absl::StrCat(path, " is null, and is left out"));
    };
    return ReadJson(text, {.with_claims = options_.with_claims,
                           .on_record = [&](Record record) { return Emit(std::move(record)); },
                           .on_bytes = on_bytes,
                           .on_null = on_null});
  }

  // `spelling` describes the text that the bytes come from, if they do.
  absl::Status ReadBinary(Input& input, std::string_view spelling) {
    const std::string_view head = input.Peek(kSignatureBytes);
    const bool guess = format_ != Format::kRaw && format_ != Format::kSsz;
    if (format_ == Format::kTransaction || (guess && LooksLikeTransaction(head))) {
      FK20_ASSIGN_OR_RETURN(Transaction transaction, ReadTransaction(input));
      return Emit(std::move(transaction));
    }
    if (format_ == Format::kSsz || (guess && LooksLikeSszBundle(head))) {
      FK20_ASSIGN_OR_RETURN(Bundle bundle, ReadSszBundle(input));
      return Emit(std::move(bundle));
    }
    return ReadRaw(input, spelling);
  }

  absl::Status ReadRaw(Input& input, std::string_view spelling) {
    do {
      const std::string_view blob = input.Peek(kBytesPerBlob);
      if (blob.size() < kBytesPerBlob) {
        return BadInput("blob %d is truncated: it has %d of %d bytes%s%s", blobs_, blob.size(),
                        kBytesPerBlob, spelling.empty() ? "" : ", in the ", spelling);
      }
      FK20_RETURN_IF_ERROR(Emit(Record{.blob = absl::Cord(std::string(blob))}));
      input.Skip(kBytesPerBlob);
    } while (!input.AtEnd());
    return absl::OkStatus();
  }

  absl::Status Emit(Transaction transaction) {
    const Bundle& bundle = transaction.bundle;
    const size_t blobs = bundle.blobs.size();
    if (options_.on_transaction) {
      blobs_ += blobs;
      return callback_status_ = options_.on_transaction(std::move(transaction));
    }
    const size_t proofs = blobs * (transaction.version == 1 ? CellsPerBlob(kDefaultCellSize) : 1);
    if (options_.with_claims &&
        (bundle.versioned_hashes.size() != blobs || bundle.commitments.size() != blobs ||
         bundle.proofs.size() != proofs)) {
      return BadInput(
          "the version-%d transaction has %d blobs, but %d hashes, %d commitments and %d proofs",
          transaction.version, blobs, bundle.versioned_hashes.size(), bundle.commitments.size(),
          bundle.proofs.size());
    }
    return Emit(std::move(transaction.bundle));
  }

  absl::Status Emit(Bundle bundle) {
    if (!options_.with_claims) bundle = {.blobs = std::move(bundle.blobs)};
    FK20_ASSIGN_OR_RETURN(std::vector<Record> records, ToRecords(std::move(bundle)));
    for (Record& record : records) FK20_RETURN_IF_ERROR(Emit(std::move(record)));
    return absl::OkStatus();
  }

  absl::Status Emit(Record record) {
    if (const absl::Status status = CheckRecord(record); !status.ok()) {
      return BadInput("blob %d: %s", blobs_, status.message());
    }
    ++blobs_;
    return callback_status_ = options_.on_record(std::move(record));
  }

  const ReadOptions& options_;
  const Format format_;
  size_t blobs_ = 0;
  absl::Status callback_status_;
};

}  // namespace

absl::Status ReadBlobs(std::string_view name, Input& input, const ReadOptions& options) {
  Reader reader(options);
  const absl::Status status = FirstCause(input, reader.ReadFile(input));
  FK20_RETURN_IF_ERROR(reader.callback_status());
  return status.ok() ? status : BadInput("%s: %s", name, status.message());
}

}  // namespace fk20::formats
