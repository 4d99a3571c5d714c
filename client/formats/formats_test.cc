#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/formats/payload.h"
#include "client/formats/reader.h"
#include "client/formats/reader_fuzzer.h"
#include "client/formats/rlp.h"
#include "client/formats/ssz.h"
#include "client/formats/text.h"

namespace fk20::formats {
namespace {

using absl::StrCat;
using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

std::string Wrap(std::string_view text, size_t width, std::string_view line_break) {
  return absl::StrJoin(absl::StrSplit(text, absl::ByLength(static_cast<int>(width))), line_break);
}

std::string Widen(std::string_view text, size_t width, bool big_endian) {
  std::string wide(text.size() * width, '\0');
  for (size_t i = 0; i < text.size(); ++i) wide[i * width + (big_endian ? width - 1 : 0)] = text[i];
  return wide;
}

std::string HexList(const Strings& values) {
  const auto quote = [](std::string* out, const std::string& v) { *out += '"' + ToHex(v) + '"'; };
  return "[" + absl::StrJoin(values, ",", quote) + "]";
}

std::string ToSsz(const Bundle& bundle) {
  std::string ssz;
  const size_t proofs_at = 12 + bundle.commitments.size() * kBytesPerPoint;
  for (const size_t offset :
       {size_t{12}, proofs_at, proofs_at + bundle.proofs.size() * kBytesPerPoint}) {
    for (int shift = 0; shift < 32; shift += 8) ssz += static_cast<char>(offset >> shift);
  }
  return StrCat(ssz, absl::StrJoin(bundle.commitments, ""), absl::StrJoin(bundle.proofs, ""),
                absl::StrJoin(bundle.blobs, ""));
}

class FormatsTest : public ::testing::Test {
 protected:
  size_t Below(size_t bound) { return random_() % bound; }

  std::string Bytes(size_t size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_());
    return bytes;
  }

  std::string Blob() {
    std::string blob = Bytes(kBytesPerBlob);
    for (size_t at = 0; at < blob.size(); at += kBytesPerElement) blob[at] &= 0x3f;
    return blob;
  }

  Transaction RandomTransaction(size_t blobs, int version) {
    Transaction transaction{.version = version};
    Bundle& bundle = transaction.bundle;
    std::string hashes;
    while (bundle.blobs.size() < blobs) {
      bundle.blobs.push_back(Blob());
      bundle.commitments.push_back(Bytes(kBytesPerPoint));
      hashes += rlp::String(bundle.versioned_hashes.emplace_back(Bytes(kBytesPerHash)));
    }
    bundle.proofs =
        Unpack(Bytes(blobs * (version == 1 ? 128 : 1) * kBytesPerPoint), kBytesPerPoint);
    const auto number = [&] { return rlp::String(Bytes(Below(9))); };
    std::string fields;
    for (int i = 0; i < 5; ++i) fields += number();
    fields += rlp::String(Bytes(20));
    fields += number();
    fields += rlp::String(Bytes(Below(400))) + rlp::List("");
    fields += number() + rlp::List(hashes);
    for (int i = 0; i < 3; ++i) fields += number();
    transaction.body = rlp::List(fields);
    return transaction;
  }

  // The file arrives in pieces of random sizes, as from a pipe.
  absl::Status Read(std::string_view file, ReadOptions options = {}) {
    records_.clear();
    options.on_record = [&](Record record) {
      records_.push_back(std::move(record));
      return absl::OkStatus();
    };
    Input input([&](std::string& buffer) {
      const std::string_view piece = file.substr(0, 1 + Below(100'000));
      buffer += piece;
      file.remove_prefix(piece.size());
      return absl::OkStatus();
    });
    return ReadBlobs("f", input, options);
  }

  void ExpectBlobs(std::string_view file, const Strings& blobs, ReadOptions options = {}) {
    SCOPED_TRACE(absl::CHexEscape(file.substr(0, 60)));
    ASSERT_EQ(Read(file, std::move(options)), absl::OkStatus());
    ASSERT_EQ(records_.size(), blobs.size());
    for (size_t i = 0; i < blobs.size(); ++i) EXPECT_TRUE(records_[i].blob == blobs[i]) << i;
  }

  void ExpectRefused(std::string_view file, const std::string& cause, ReadOptions options = {}) {
    const absl::Status status = Read(file, std::move(options));
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << cause;
    EXPECT_THAT(status.message(), HasSubstr(cause));
    EXPECT_LT(status.message().size(), 400);
  }

  std::mt19937_64 random_{20};
  std::vector<Record> records_;
  const std::string a_ = Blob();
  const std::string b_ = Blob();
  const std::string zero_ = std::string(kBytesPerBlob, '\0');
  const std::string hex_a_ = ToHex(a_);
  const std::string hex_b_ = ToHex(b_);
};

TEST_F(FormatsTest, HexRoundTripsInAnyStyle) {
  const Strings quotes = {"", "\"", "'"}, breaks = {"\n", "\r\n", " ", "\r"};
  for (int round = 0; round < 40; ++round) {
    Strings blobs;
    std::string text = breaks[Below(4)];
    const std::string& quote = quotes[Below(3)];
    for (size_t n = 1 + Below(3); n > 0; --n) {
      std::string digits = absl::BytesToHexString(blobs.emplace_back(Below(4) ? Blob() : zero_));
      if (Below(2)) absl::AsciiStrToUpper(&digits);
      if (Below(2)) digits = Wrap(digits, 1 + Below(200), breaks[Below(4)]);
      text += quote + (Below(2) ? "0x" : "") + digits + quote;
      text += breaks[Below(4)];
    }
    switch (Below(5)) {
      case 0:
        text = "\xef\xbb\xbf" + text;
        break;
      case 1:
        text = "\xff\xfe" + Widen(text, 2, false);
        break;
      case 2:
        text = Widen(text, 2 << Below(2), round % 2);
    }
    ExpectBlobs(text, blobs);
  }
}

TEST_F(FormatsTest, ReadsRawBlobsAndBase64) {
  ExpectBlobs(a_ + zero_ + b_, {a_, zero_, b_});
  ExpectBlobs(zero_, {zero_});
  ExpectBlobs(hex_a_ + hex_b_, {a_, b_});
  ExpectBlobs(Wrap(absl::Base64Escape(a_ + b_), 76, "\r\n"), {a_, b_});
  ExpectBlobs(absl::Base64Escape(a_) + "\n" + absl::Base64Escape(b_), {a_, b_});
  ExpectBlobs('"' + absl::Base64Escape(zero_) + '"', {zero_});
  ExpectBlobs(absl::Base64Escape(zero_ + zero_ + zero_), {zero_, zero_, zero_});
}

TEST_F(FormatsTest, RawBlobThatBeginsLikeAContainerIsStillRaw) {
  for (const std::string& start :
       {std::string("\x03\xfa\x01\xff\xfb"), std::string("\x0c\0\0\0", 4)}) {
    const std::string blob = start + a_.substr(start.size());
    ExpectBlobs(blob, {blob});
  }
}

TEST_F(FormatsTest, HalfABlobOfHexIsNotARawBlobUnlessForced) {
  const std::string half = hex_a_.substr(2, kBytesPerBlob);
  ExpectRefused(half, "it has 65536 of 131072 bytes, in the hex that begins on line 1");
  ExpectRefused(half, "--format=raw");
  ExpectBlobs(half, {half}, {.format = Format::kRaw});
}

TEST_F(FormatsTest, DamagedTextAndRawFilesAreRefusedWithThePlace) {
  ExpectRefused("", "f: it is empty");
  ExpectRefused(" \n", "f: it holds no blobs");
  ExpectRefused(a_ + b_.substr(1), "blob 1 is truncated: it has 131071 of 131072 bytes");
  ExpectRefused(a_ + "\n", "blob 1 is truncated: it has 1 of");
  ExpectRefused("# slot 5\n" + hex_a_, "it begins with a comment");
  ExpectRefused(hex_a_ + "1", "odd number of hex digits, 262145");
  ExpectRefused("\n\n" + hex_a_.substr(0, 10) + "g" + hex_a_,
                "line 3, column 11: 'g' is not a hex");
  ExpectRefused('"' + hex_a_, "the closing quote is missing");
  ExpectRefused(hex_a_.substr(0, 1002) + "\n0x" + hex_a_.substr(1002), "it has 500 of");
  ExpectRefused(absl::WebSafeBase64Escape(a_), "0 of padding");
  ExpectRefused(Widen(hex_a_, 2, false) + "\n", "UTF-16 text ends inside a character");
  ExpectRefused(a_, "it is not text", {.format = Format::kHex});
  ExpectRefused(a_ + std::string(b_).replace(7 * 32, 1, "\x74"), "blob 1: element 7 is not below");
}

TEST_F(FormatsTest, TransactionsAndSszBundlesRoundTrip) {
  for (int round = 0; round < 12; ++round) {
    const Transaction transaction = RandomTransaction(1 + Below(3), round % 2);
    const std::string rlp = WriteTransaction(transaction);
    Input rlp_input(rlp);
    EXPECT_TRUE(ReadTransaction(rlp_input).value() == transaction);

    Bundle bundle = transaction.bundle;
    bundle.versioned_hashes.clear();
    const std::string ssz = ToSsz(bundle);
    Input ssz_input(ssz);
    EXPECT_TRUE(ReadSszBundle(ssz_input).value() == bundle);

    for (const std::string& file : {rlp, ssz}) {
      ExpectBlobs(round % 3 ? file : ToHex(file), bundle.blobs);
      const Record& last = records_.back();
      EXPECT_EQ(last.commitment, bundle.commitments.back());
      EXPECT_EQ(round % 2 ? last.cell_proofs.at(127) : last.blob_proof, bundle.proofs.back());
      ExpectRefused(file.substr(0, kBytesPerBlob), "is truncated");
      ExpectRefused(file.substr(0, file.size() - 1 - Below(1000)), "is truncated");
      ExpectRefused(file + '\0', "more follows");
    }
  }
}

TEST_F(FormatsTest, RlpMatchesItsSpecificationAndIsCanonical) {
  EXPECT_EQ(rlp::List(rlp::String("cat") + rlp::String("dog")),
            "\xc8\x83"
            "cat\x83"
            "dog");
  EXPECT_EQ(rlp::String("") + rlp::String("\x7f") + rlp::String("\x80"), "\x80\x7f\x81\x80");
  EXPECT_EQ(rlp::String(std::string(55, 'a'))[0], '\xb7');
  EXPECT_EQ(rlp::String(std::string(56, 'a')).substr(0, 2), "\xb8\x38");
  for (const std::string_view bad :
       {"\x81\x05", "\xb8\x01z", "\x83zz", "\xb9\x01", "\xbf\xff\xff\xff\xff\xff\xff\xff\xffz"}) {
    EXPECT_FALSE(rlp::Split(bad, 9).ok()) << absl::CHexEscape(bad);
  }
}

TEST_F(FormatsTest, TransactionsThatAreNotWholeWrappersAreRefused) {
  Transaction transaction = RandomTransaction(1, 0);
  ExpectRefused("\x03" + transaction.body, "without the wrapper and its blobs");
  transaction.version = 1;
  ExpectRefused(WriteTransaction(transaction), "1 blobs, but 1 hashes, 1 commitments and 1 proofs");
  ExpectBlobs(WriteTransaction(transaction), transaction.bundle.blobs, {.with_claims = false});
}

TEST_F(FormatsTest, FindsBlobsInEveryShapeOfJson) {
  const std::string calldata = ToHex(Bytes(100'000));
  const std::string transaction = ToHex(WriteTransaction([&] {
    Transaction wrapper = RandomTransaction(2, 0);
    wrapper.bundle.blobs = {a_, b_};
    return wrapper;
  }()));
  for (const std::string_view shape : {
           R"(["$A", "$B"])",
           R"({"first": "$A", "note": "é", "second": "$B"})",
           R"({"execution_optimistic": false, "data": ["$A", "$B"]})",
           R"({"data": [{"index": "0", "blob": "$A"}, {"index": "1", "blob": "$B"}]})",
           R"({"jsonrpc": "2.0", "result": [{"blob": "$A"}, null, {"blob": "$B"}], "error": null})",
           R"({"result": {"executionPayload": {"transactions": ["$C", "0x01"]},
                          "blobsBundle": {"blobs": ["$A", "$B"]}}})",
           R"({"method": "eth_sendRawTransaction", "params": ["$T"]})",
           R"({"blob": "$A"} {"Blob": "$6"})",
       }) {
    ExpectBlobs(absl::StrReplaceAll(shape, {{"$A", hex_a_},
                                            {"$B", hex_b_},
                                            {"$C", calldata},
                                            {"$T", transaction},
                                            {"$6", absl::Base64Escape(b_)}}),
                {a_, b_});
  }
}

TEST_F(FormatsTest, JsonClaimsGoWithTheirBlobs) {
  const Bundle bundle = RandomTransaction(2, 1).bundle;
  ExpectBlobs(StrCat(R"({"blobs":)", HexList(bundle.blobs), R"(,"proofs":)", HexList(bundle.proofs),
                     R"(,"commitments":)", HexList(bundle.commitments), "}"),
              bundle.blobs);
  EXPECT_EQ(records_[1].commitment, bundle.commitments[1]);
  EXPECT_EQ(records_[1].cell_proofs.at(2), bundle.proofs[130]);

  const Strings cells = {Bytes(2048), Bytes(2048)};
  ASSERT_EQ(Read(StrCat(R"({"cells":)", HexList(cells), R"(,"cell_indices":[90,"3"]})")),
            absl::OkStatus());
  EXPECT_TRUE(records_[0].cells ==
              (std::map<uint32_t, std::string>{{90, cells[0]}, {3, cells[1]}}));

  const std::string bad_claim = StrCat(R"({"blob":")", hex_a_, R"(","kzg_proof":"0x123"})");
  ExpectRefused(bad_claim, "kzg_proof: line 1, column 6: the value ends after an odd number");
  ExpectBlobs(bad_claim, {a_}, {.with_claims = false});
}

TEST_F(FormatsTest, DamagedJsonIsRefusedWithThePath) {
  const auto refused = [&](std::string_view shape, const std::string& cause) {
    ExpectRefused(absl::StrReplaceAll(shape, {{"$A", hex_a_}, {"$P", ToHex(Bytes(48))}}), cause);
  };
  refused(R"({"data": [{"blob": "$A)", "data[0].blob: the JSON is malformed or truncated");
  refused(R"({"data": [{"blob": "$A"}, {"blob": "0x00"}]})",
          "data[1]: blob 1: the blob has 1 bytes");
  refused(R"(["$A", "0x00"])", "[1]: the list has both blobs and values that are too short");
  refused(R"({"blobs": ["$A", null]})", "one of the blobs is null");
  refused(R"({"blobs": ["$A", "$A"], "commitments": ["$P"]})", "1 commitments for 2 blobs");
  refused(R"({"blob": "$A", "blob": "$A"})", "blob: the name is repeated");
  refused(R"({"blob": [1, 2]})", "blob[0]: expected a string");
  refused(R"([{"blob": "$A"}, {"proof": "$P"}])",
          "[1]: it has proofs, but neither a blob nor cells");
  refused(R"({"cells": ["$P", "$P"], "cell_indices": [1, 1]})", "cell_indices[1]: 1 is repeated");
  refused(R"({"error": {"code": -38004, "message": "Too large"}})", "error response: Too large");
  refused(R"({"data": []})", "it holds no blobs");
}

// Each of these inputs has no end.
TEST_F(FormatsTest, InputPastALimitIsRefusedWithoutBeingRead) {
  const auto refusal = [](const std::string& start, char filler) {
    Input input([&, first = true](std::string& buffer) mutable {
      buffer += std::exchange(first, false) ? start : std::string(1 << 16, filler);
      return absl::OkStatus();
    });
    return std::string(ReadBlobs("f", input, {}).message());
  };
  EXPECT_THAT(refusal("[", '['), HasSubstr("nested more than 32 deep"));
  EXPECT_THAT(refusal("[\"", '0'), HasSubstr("a value is longer than the limit"));
  EXPECT_THAT(refusal("\x03\xfb\x7f\xff\xff\xff" + RandomTransaction(1, 0).body, '\0'),
              HasSubstr("claims 2147483647 bytes"));
  EXPECT_THAT(refusal(ToSsz({.commitments = Strings(1025, Bytes(48))}), '\0'),
              HasSubstr("claims 1025 blobs"));
}

TEST_F(FormatsTest, PayloadsRoundTripAndDamageIsCaught) {
  const std::string full = Bytes(kPayloadBytesPerBlob);
  for (const size_t size : {size_t{0}, size_t{1}, size_t{31}, size_t{32}, kPayloadBytesPerBlob}) {
    const std::string piece = full.substr(0, size);
    const std::string blob = PayloadEncoder().Encode(piece, true);
    EXPECT_EQ(CheckRecord({.blob = absl::Cord(blob)}), absl::OkStatus());
    EXPECT_TRUE(PayloadDecoder().Decode(blob).value() == piece);
  }
  PayloadEncoder encoder, other;
  const Strings blobs = {encoder.Encode(full, false), encoder.Encode("end", true)};
  other.Encode(Bytes(kPayloadBytesPerBlob), false);
  const auto refusal = [](const Strings& sequence) {
    PayloadDecoder decoder;
    absl::Status status;
    for (const std::string& blob : sequence) status.Update(decoder.Decode(blob).status());
    status.Update(decoder.Finish());
    return std::string(status.message());
  };
  EXPECT_EQ(refusal(blobs), "");
  EXPECT_THAT(refusal({blobs[0]}), HasSubstr("blob 1 is missing"));
  EXPECT_THAT(refusal({blobs[1], blobs[0]}), HasSubstr("blob 0 must come next"));
  EXPECT_THAT(refusal({blobs[0], blobs[1], blobs[1]}), HasSubstr("follows the last"));
  EXPECT_THAT(refusal({blobs[0], other.Encode("end", true)}), HasSubstr("checksum"));
  EXPECT_THAT(refusal({std::string(blobs[0]).replace(999, 2, "zz")}), HasSubstr("checksum"));
  EXPECT_THAT(refusal({a_}), HasSubstr("not written by"));
}

// Drives the fuzz target, which holds the assertions, with seeded damage to valid files. Their
// structure lies near their ends. FK20_FUZZ_ROUNDS makes the run longer.
TEST_F(FormatsTest, MutatedFilesKeepTheReadersPromises) {
  const Transaction v0 = RandomTransaction(1, 0), v1 = RandomTransaction(1, 1);
  const Strings corpus = {
      WriteTransaction(v0),
      WriteTransaction(v1),
      ToHex(WriteTransaction(v0)),
      ToSsz(v0.bundle),
      '"' + hex_a_ + '"',
      absl::Base64Escape(a_),
      Widen(hex_a_, 2, false),
      StrCat(R"({"commitments":)", HexList(v0.bundle.commitments), R"(,"blobs":)", HexList({a_}),
             "}"),
      StrCat(R"([{"cell_indices":[5,6],"cells":)", HexList({Bytes(2048), Bytes(2048)}),
             R"(,"proofs":[null,null],"field_elements_per_cell":64}])")};
  const char* rounds = std::getenv("FK20_FUZZ_ROUNDS");
  for (int round = rounds ? std::atoi(rounds) : 600; round > 0; --round) {
    std::string file = corpus[Below(corpus.size())];
    for (size_t edits = 1 + Below(3); edits > 0 && !file.empty(); --edits) {
      const size_t offset = Below(std::min(file.size(), size_t{8} << Below(8)));
      const size_t at = Below(2) ? offset : file.size() - 1 - offset;
      const std::string patch = Below(2) ? Bytes(1) : file.substr(Below(file.size()), Below(4));
      file.replace(at, Below(20) ? Below(2) : file.size(), patch);
    }
    file.insert(0, Below(3) ? std::string(1, '\0') : Bytes(1));
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(file.data()), file.size());
  }
}

}  // namespace
}  // namespace fk20::formats
