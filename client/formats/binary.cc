#include "client/formats/binary.h"

#include "absl/strings/str_cat.h"
#include "client/formats/columns.h"
#include "client/formats/ssz.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

// Enough to recognise a transaction or a bundle.
constexpr size_t kSignatureBytes = 256;

// The first that matches reads the file.
constexpr const Container* kSszContainers[] = {&kSszColumns, &kPrysmColumns, &kSszBlockContents,
                                               &kSszBundle,  &kSszBlock,     &kSszBundleInPayload,
                                               &kSszSidecars};

absl::Status EmitTransaction(const BinaryReader& reader, Transaction transaction) {
  if (reader.options.on_transaction) return reader.sink(std::move(transaction));
  const Bundle& bundle = transaction.bundle;
  const size_t blobs = bundle.blobs.size();
  const size_t proofs = blobs * (transaction.version == 1 ? CellsPerBlob(kDefaultCellSize) : 1);
  if (reader.options.with_claims &&
      (bundle.versioned_hashes.size() != blobs || bundle.commitments.size() != blobs ||
       bundle.proofs.size() != proofs)) {
    return BadInput(
        "the version-%d transaction has %d blobs, but %d hashes, %d commitments and %d proofs",
        transaction.version, blobs, bundle.versioned_hashes.size(), bundle.commitments.size(),
        bundle.proofs.size());
  }
  return reader.Emit(std::move(transaction.bundle));
}

std::string Where(const BinaryReader& reader) {
  return reader.spelling.empty() ? "" : ", in the " + reader.spelling;
}

absl::Status Truncated(const BinaryReader& reader, uint64_t size) {
  return BadInput("blob %d is truncated: it has %d of %d bytes%s%s",
                  reader.first_blob + size / kBytesPerBlob, size % kBytesPerBlob, kBytesPerBlob,
                  Where(reader),
                  size > kBytesPerBlob ? ", so this is not a whole number of blobs" : "");
}

// Raw blobs have no signature. Whatever else is taken for them gives wrong results or a wrong
// complaint, so the size must fit if it can be known.
absl::Status ExpectRaw(const BinaryReader& reader, Input& input) {
  const bool likely = !FindBadElement(input.Peek(kHeadBytes).substr(0, kBytesPerBlob));
  if (!likely && !input.SizeLeft()) input.Peek(kMaxTransactionBytes);
  FK20_RETURN_IF_ERROR(input.status());  // What is left of another format may have that size.
  const std::optional<uint64_t> size = input.SizeLeft();
  if (size ? *size % kBytesPerBlob == 0 : likely) return absl::OkStatus();
  if (likely) return Truncated(reader, *size);
  return BadInput(
      "the format is not recognised%s: %s are not a whole number of blobs, a blob transaction's "
      "RLP, or SSZ of a known kind",
      Where(reader), size ? absl::StrCat("its ", *size, " bytes") : "its bytes");
}

absl::Status ReadRaw(const BinaryReader& reader, Input& input) {
  for (uint64_t size = 0; size == 0 || !input.AtEnd(); size += kBytesPerBlob) {
    const std::string_view blob = input.Peek(kBytesPerBlob);
    if (blob.size() < kBytesPerBlob) return Truncated(reader, size + blob.size());
    FK20_RETURN_IF_ERROR(reader.sink(Draft{.record = {.blob = absl::Cord(std::string(blob))}}));
    input.Skip(kBytesPerBlob);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status BinaryReader::Read(Input& input) const {
  const Format format = options.format;
  if (format == Format::kRaw) return ReadRaw(*this, input);
  if (format == Format::kTransaction ||
      (format != Format::kSsz && LooksLikeTransaction(input.Peek(kSignatureBytes)))) {
    FK20_ASSIGN_OR_RETURN(Transaction transaction, ReadTransaction(input));
    return EmitTransaction(*this, std::move(transaction));
  }
  for (const Container* container : kSszContainers) {
    if (container->matches(input)) return container->read(*this, input);
  }
  if (format == Format::kSsz) return kSszBundle.read(*this, input);
  FK20_RETURN_IF_ERROR(ExpectRaw(*this, input));
  return ReadRaw(*this, input);
}

absl::Status BinaryReader::Emit(Bundle bundle) const {
  if (!options.with_claims) bundle = {.blobs = std::move(bundle.blobs)};
  FK20_ASSIGN_OR_RETURN(std::vector<Record> records, ToRecords(std::move(bundle)));
  for (Record& record : records) {
    FK20_RETURN_IF_ERROR(sink(Draft{.record = std::move(record), .list_depth = 1}));
  }
  return absl::OkStatus();
}

absl::Status BinaryReader::ReadValue(std::string text) const {
  if (HasSizeOfHexBlob(text) && options.format != Format::kTransaction &&
      options.format != Format::kSsz) {
    Input head(DecodeValue(text.substr(0, 2 + 2 * kSignatureBytes)).value_or(""));
    const std::string_view bytes = head.PeekSome();
    if (!LooksLikeTransaction(bytes) && !LooksLikeSszBundle(bytes) && !LooksLikeSszColumns(head)) {
      return sink(Draft{.blob_text = std::move(text)});
    }
  }
  FK20_ASSIGN_OR_RETURN(std::string bytes, DecodeValue(std::move(text)));
  Input input(std::move(bytes));
  return Read(input);
}

bool HasSizeOfHexBlob(std::string_view text) {
  return text.size() == 2 + 2 * kBytesPerBlob && HasHexPrefix(text);
}

}  // namespace fk20::formats
