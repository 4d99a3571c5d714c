#include "client/formats/documents.h"

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace fk20::formats {
namespace {

using enum Field;
using Kind = Document::Kind;
using Meaning = std::pair<std::string_view, Field>;

const std::vector<Document>& Documents() {
  static const auto& documents = *new std::vector<Document>{
      // The Beacon API's DataColumnSidecar, of Fulu or Gloas.
      {"index column[]", Kind::kColumn},
      // An entry of engine_getBlobsV4.
      {"blobcells", Kind::kGetBlobsV4, {{"proofs", kCellProofs}}},
      // The Beacon API's BlobSidecar.
      {"blob kzgcommitment kzgproof", Kind::kBlobSidecar},
      // What `fk20 open` prints, and the input of verify_kzg_proof.
      {"point value proof", Kind::kEvaluation, {{"point", kPoint}, {"value", kValue}}},
      {"z y proof", Kind::kEvaluation, {{"z", kPoint}, {"y", kValue}}},
      // The reply of eth_signTransaction or eth_fillTransaction.
      {"raw tx", Kind::kBlobs, {{"raw", kWholeTransaction}}},
      // A transaction, a request for one, or a bundle. The first two have calldata.
      {"blobs|sidecar|sidecars|blobversionedhashes|maxfeeperblobgas|maxfeepergas|gasprice",
       Kind::kBlobs,
       {{"data", kIgnored}, {"input", kIgnored}}},
      // An entry of `fk20 prove`, of engine_getBlobs, or of grpcurl.
      {"blob|cells", Kind::kBlobs, {{"input", kIgnored}}},
      // Blockscout's blob.
      {"blobdata", Kind::kBlobs, {{"blobdata", kBlob}, {"hash", kVersionedHashes}}},
      // The blob of Blobscan and of ethers.
      {"data commitment|kzgcommitment|versionedhash|blobversionedhash|proof|kzgproof|cellproofs",
       Kind::kBlobs,
       {{"data", kBlob}}},
      // A test vector, whose input is another of these documents.
      {"input output", Kind::kBlobs, {{"input", kIgnored}, {"output", kResult}}},
      // Anything else.
      {"", Kind::kBlobs, {{"input", kIgnored}}},
  };
  return documents;
}

constexpr Meaning kGuesses[] = {
    {"blob", kBlob},
    {"blobs", kBlobs},
    {"cells", kCells},
    {"blobcells", kCells},
    {"column", kColumn},
    {"cellindices", kCellIndices},
    {"fieldelementspercell", kCellSize},
    {"commitment", kCommitments},
    {"commitments", kCommitments},
    {"kzgcommitment", kCommitments},
    {"kzgcommitments", kCommitments},
    {"blobcommitments", kCommitments},
    {"blobkzgcommitments", kCommitments},
    {"versionedhash", kVersionedHashes},
    {"versionedhashes", kVersionedHashes},
    {"blobhash", kVersionedHashes},
    {"blobhashes", kVersionedHashes},
    {"blobversionedhash", kVersionedHashes},
    {"blobversionedhashes", kVersionedHashes},
    {"expectedblobversionedhashes", kVersionedHashes},
    {"proof", kProofs},
    {"proofs", kProofs},
    {"kzgproof", kProofs},
    {"kzgproofs", kProofs},
    {"blobproof", kBlobProof},
    {"blobproofs", kProofs},
    {"cellproofs", kCellProofs},
    {"kzgcellproofs", kCellProofs},
    {"signedblockheader", kHeader},
    {"kzgcommitmentinclusionproof", kBranch},
    {"kzgcommitmentsinclusionproof", kBranch},
    {"deposits", kIgnored},
    {"executionpayload", kIgnored},
    {"executionrequests", kIgnored},
    {"signedexecutionpayloadenvelope", kIgnored},
    {"executionpayloadenvelope", kIgnored},
};

constexpr std::string_view kListsOfBlobs[] = {
    "",         "data",         "result",  "blobs",        "blobkzgcommitments",
    "sidecars", "blobsidecars", "columns", "transactions", "datacolumnsidecars"};

const Field* Find(std::span<const Meaning> meanings, std::string_view name) {
  const auto found = std::ranges::find(meanings, name, &Meaning::first);
  return found == meanings.end() ? nullptr : &found->second;
}

}  // namespace

Field Document::FieldNamed(std::string_view name) const {
  const Field* field = Find(members, name);
  return field ? *field : GuessField(name);
}

std::string NormalName(std::string_view key) {
  std::string name = absl::AsciiStrToLower(key);
  std::erase(name, '_');
  return name;
}

const Document& Recognise(absl::FunctionRef<bool(std::string_view, bool)> has) {
  const auto has_mark = [&](std::string_view mark) {
    const auto names = absl::StrSplit(mark, '|');
    return std::any_of(names.begin(), names.end(), [&](std::string_view name) {
      const bool as_list = absl::ConsumeSuffix(&name, "[]");
      return has(name, as_list);
    });
  };
  return *std::ranges::find_if(Documents(), [&](const Document& document) {
    const auto marks = absl::StrSplit(document.marks, ' ', absl::SkipEmpty());
    return std::all_of(marks.begin(), marks.end(), has_mark);
  });
}

Field GuessField(std::string_view name) {
  const Field* field = Find(kGuesses, name);
  return field ? *field : kOther;
}

bool IsAmbiguous(std::string_view name) {
  return std::ranges::any_of(
      Documents(), [&](const Document& document) { return Find(document.members, name); });
}

bool ListsBlobs(std::string_view name) { return std::ranges::count(kListsOfBlobs, name) != 0; }

}  // namespace fk20::formats
