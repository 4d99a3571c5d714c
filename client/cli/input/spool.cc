#include "client/cli/input/spool.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "client/cli/input/files.h"

namespace fk20::cli {
namespace {

std::string TemporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

absl::Status Failure() {
  return absl::FailedPreconditionError(absl::StrCat("cannot keep columns in ",
                                                    DisplayName(TemporaryFolder()),
                                                    " ($TMPDIR): ", std::strerror(errno)));
}

}  // namespace

absl::StatusOr<Spool::Extent> Spool::Append(std::string_view bytes) {
  const Extent extent{size(), bytes.size()};
  if (file_ < 0 && memory_.size() + bytes.size() <= kMemoryBytes) {
    memory_.reserve(kMemoryBytes);
    memory_ += bytes;
    return extent;
  }
  if (file_ < 0) {
    std::string path = TemporaryFolder() + "/fk20-XXXXXX";
    file_ = mkstemp(path.data());
    if (file_ < 0) return Failure();
    unlink(path.c_str());
  }
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file_, bytes.data(), bytes.size()));
    if (written < 0) return Failure();
    bytes.remove_prefix(written);
    file_size_ += written;
  }
  return extent;
}

absl::StatusOr<std::string> Spool::Read(Extent extent) const {
  if (extent.offset < memory_.size()) return memory_.substr(extent.offset, extent.size);
  std::string bytes(extent.size, '\0');
  const ssize_t size = pread(file_, bytes.data(), bytes.size(), extent.offset - memory_.size());
  if (std::cmp_not_equal(size, bytes.size())) return Failure();
  return bytes;
}

void Spool::Clear() {
  memory_.clear();
  if (file_ >= 0) close(std::exchange(file_, -1));
  file_size_ = 0;
}

}  // namespace fk20::cli
