#include "server/rpc/access_file.h"

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"

namespace fk20 {

bool AccessFile::IsRegular() const {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

absl::StatusOr<std::string> AccessFile::Read() const {
  constexpr size_t kMostBytes = 1 << 20;
  std::string text(kMostBytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad())
    return absl::ErrnoToStatus(errno, absl::StrCat("--", flag, "=", path));
  if (!file.eof()) return Refuse("larger than 1 MiB");
  return text.substr(0, file.gcount());
}

absl::StatusOr<std::string> AccessFile::ReadAgain() const {
  if (!IsRegular()) return Refuse("it is gone, or is no longer a regular file");
  return Read();
}

absl::Status AccessFile::Refuse(std::string_view cause) const {
  return absl::InvalidArgumentError(absl::StrCat("--", flag, "=", path, ": ", cause));
}

}  // namespace fk20
