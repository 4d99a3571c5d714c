#include "client/formats/transaction.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/formats/rlp.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr std::string_view kType = "\x03";
constexpr size_t kBodyFields = 14;
constexpr size_t kUnsignedBodyFields = 11;
constexpr size_t kRecipientField = 5;
constexpr size_t kVersionedHashesField = 10;
constexpr size_t kBytesPerAddress = 20;
constexpr size_t kMaxProofs = kMaxBlobsPerBundle * CellsPerBlob(kDefaultCellSize);

absl::StatusOr<std::vector<std::string>> ReadStrings(const rlp::Item& list, std::string_view what,
                                                     size_t size, size_t max_items) {
  if (!list.is_list) return BadInput("the transaction's %s list is not a list", what);
  const absl::StatusOr<std::vector<rlp::Item>> items = rlp::Split(list.payload, max_items);
  if (!items.ok()) return BadInput("the transaction's %s list: %s", what, items.status().message());
  std::vector<std::string> strings;
  for (const rlp::Item& item : *items) {
    if (item.is_list || item.payload.size() != size) {
      return BadInput("the transaction's %s %d is not a string of %d bytes", what, strings.size(),
                      size);
    }
    strings.emplace_back(item.payload);
  }
  return strings;
}

std::string WriteStrings(const std::vector<std::string>& strings) {
  std::string items;
  for (const std::string& string : strings) items += rlp::String(string);
  return rlp::List(items);
}

// The outermost list's payload, which must be all that is left of the input.
absl::StatusOr<std::string_view> ReadEnvelope(Input& input) {
  std::string_view head = input.Peek(kType.size() + rlp::kMaxHeaderBytes);
  if (!absl::ConsumePrefix(&head, kType)) return BadInput("it is not a transaction of type 3");
  FK20_ASSIGN_OR_RETURN(const rlp::Header header, rlp::ReadHeader(head));
  if (!header.is_list) return BadInput("the transaction is not an RLP list");
  if (header.payload_size > kMaxTransactionBytes) {
    return BadInput("the transaction claims %d bytes, and the limit is %d", header.payload_size,
                    kMaxTransactionBytes);
  }
  const size_t size = kType.size() + header.size + header.payload_size;
  const std::string_view bytes = input.Peek(size + 1);
  if (bytes.size() < size) {
    return BadInput("the transaction is truncated: it has %d of its %d bytes", bytes.size(), size);
  }
  if (bytes.size() > size) return BadInput("more follows the transaction's %d bytes", size);
  input.Skip(size);
  return bytes.substr(kType.size() + header.size);
}

}  // namespace

// The body, wrapped or not, begins with five numbers and an address.
bool LooksLikeTransaction(std::string_view head) {
  if (!absl::ConsumePrefix(&head, kType)) return false;
  absl::StatusOr<rlp::Header> header = rlp::ReadHeader(head);
  int depth = 0;
  for (; header.ok() && header->is_list && depth < 2; ++depth) {
    head.remove_prefix(header->size);
    header = rlp::ReadHeader(head);
  }
  if (depth == 0) return false;
  for (size_t field = 0; field < kRecipientField; ++field) {
    if (!header.ok() || header->is_list || header->payload_size > 32) return false;
    head.remove_prefix(std::min<size_t>(head.size(), header->size + header->payload_size));
    header = rlp::ReadHeader(head);
  }
  return header.ok() && !header->is_list && header->payload_size == kBytesPerAddress;
}

absl::StatusOr<Transaction> ReadTransaction(Input& input) {
  FK20_ASSIGN_OR_RETURN(const std::string_view payload, ReadEnvelope(input));
  FK20_ASSIGN_OR_RETURN(const std::vector<rlp::Item> parts, rlp::Split(payload, kBodyFields));
  if (parts.size() >= kUnsignedBodyFields && !parts[0].is_list) {
    return BadInput("the transaction is as a block holds it, without the wrapper and its blobs");
  }
  if ((parts.size() != 4 && parts.size() != 5) || !parts[0].is_list) {
    return BadInput("the transaction's wrapper is not a body and 3 or 4 more parts");
  }
  Transaction transaction{.body = std::string(parts[0].encoded), .version = parts.size() == 5};
  if (transaction.version == 1 && parts[1].encoded != "\x01") {
    return BadInput("the transaction's wrapper has a version other than 0 and 1");
  }
  FK20_ASSIGN_OR_RETURN(const auto fields, rlp::Split(parts[0].payload, kBodyFields));
  if (fields.size() != kBodyFields && fields.size() != kUnsignedBodyFields) {
    return BadInput("the transaction has %d fields, expected %d, or %d if it is unsigned",
                    fields.size(), kBodyFields, kUnsignedBodyFields);
  }
  Bundle& bundle = transaction.bundle;
  const std::span<const rlp::Item> lists = std::span(parts).last(3);
  FK20_ASSIGN_OR_RETURN(bundle.versioned_hashes,
                        ReadStrings(fields[kVersionedHashesField], "versioned hash", kBytesPerHash,
                                    kMaxBlobsPerBundle));
  FK20_ASSIGN_OR_RETURN(bundle.blobs,
                        ReadStrings(lists[0], "blob", kBytesPerBlob, kMaxBlobsPerBundle));
  FK20_ASSIGN_OR_RETURN(bundle.commitments,
                        ReadStrings(lists[1], "commitment", kBytesPerPoint, kMaxBlobsPerBundle));
  FK20_ASSIGN_OR_RETURN(bundle.proofs, ReadStrings(lists[2], "proof", kBytesPerPoint, kMaxProofs));
  return transaction;
}

std::string WriteTransaction(const Transaction& transaction) {
  const Bundle& bundle = transaction.bundle;
  return absl::StrCat(
      kType, rlp::List(absl::StrCat(transaction.body, transaction.version == 1 ? "\x01" : "",
                                    WriteStrings(bundle.blobs), WriteStrings(bundle.commitments),
                                    WriteStrings(bundle.proofs))));
}

}  // namespace fk20::formats
