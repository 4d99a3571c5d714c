#include "client/formats/reader_fuzzer.h"

#include "absl/log/absl_check.h"
#include "client/formats/reader.h"
#include "client/formats/text.h"

namespace fk20::formats {
namespace {

// A file is refused as bad input, or gives whole blobs that it is large enough to hold.
void CheckReader(const std::string& file, Format format) {
  size_t bytes = 0;
  const auto on_record = [&](const Record& record) {
    ABSL_CHECK(record.blob.size() == kBytesPerBlob || !record.cells.empty());
    bytes += record.blob.size();
    return absl::OkStatus();
  };
  Input input(file);
  const absl::Status status = ReadBlobs("file", input, {.format = format, .on_record = on_record});
  ABSL_CHECK(status.ok() || absl::IsInvalidArgument(status)) << status;
  ABSL_CHECK_LE(bytes, file.size());
}

// RLP has one spelling for each value, so whatever is accepted is written back as it came.
void CheckTransaction(const std::string& file) {
  Input input(file);
  const absl::StatusOr<Transaction> transaction = ReadTransaction(input);
  ABSL_CHECK(!transaction.ok() || WriteTransaction(*transaction) == file);
}

void CheckHex(const std::string& bytes) { ABSL_CHECK(DecodeValue(ToHex(bytes)).value() == bytes); }

}  // namespace
}  // namespace fk20::formats

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using fk20::formats::Format;
  if (size == 0) return 0;
  const std::string file(data + 1, data + size);
  constexpr int kFormats = static_cast<int>(Format::kSsz) + 1;
  fk20::formats::CheckReader(file, static_cast<Format>(data[0] % kFormats));
  fk20::formats::CheckTransaction(file);
  fk20::formats::CheckHex(file.substr(0, 256));
  return 0;
}
