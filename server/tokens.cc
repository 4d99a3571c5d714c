#include "server/tokens.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20 {
namespace {

constexpr size_t kMaxFileBytes = 256 << 10;

absl::StatusOr<std::vector<std::string>> ReadHashes(const std::string& path) {
  const std::string flag = absl::StrCat("--token_file=", path);
  std::string text(kMaxFileBytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) return absl::ErrnoToStatus(errno, flag);
  text.resize(file.gcount());
  if (text.size() > kMaxFileBytes) {
    return absl::InvalidArgumentError(absl::StrCat(flag, ": larger than 256 KiB"));
  }

  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::vector<std::string> hashes;
  size_t number = 0;
  for (std::string_view line : absl::StrSplit(absl::StripPrefix(text, kByteOrderMark), '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (!std::ranges::all_of(line, absl::ascii_isgraph)) {
      return absl::InvalidArgumentError(absl::StrCat(
          flag, ": line ", number, " is not a token, which is printable ASCII with no spaces"));
    }
    hashes.push_back(Sha256({line}));
  }
  return hashes;
}

}  // namespace

Tokens::Tokens(std::string path) : path_(std::move(path)) {}

absl::StatusOr<std::unique_ptr<Tokens>> Tokens::Load(std::string path) {
  std::unique_ptr<Tokens> tokens(new Tokens(std::move(path)));
  FK20_ASSIGN_OR_RETURN(const bool has_tokens, tokens->Reload());
  if (has_tokens) return tokens;
  return absl::InvalidArgumentError(absl::StrCat("--token_file=", tokens->path_, ": no token"));
}

absl::StatusOr<bool> Tokens::Reload() {
  FK20_ASSIGN_OR_RETURN(std::vector<std::string> hashes, ReadHashes(path_));
  const std::lock_guard lock(mutex_);
  hashes_.swap(hashes);
  return hashes_ != hashes;
}

absl::Status Tokens::Check(std::string_view authorization) const {
  constexpr std::string_view kScheme = "bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) {
    return absl::UnauthenticatedError("the call needs the metadata `authorization: Bearer TOKEN`");
  }
  const std::string hash =
      Sha256({absl::StripAsciiWhitespace(authorization.substr(kScheme.size()))});
  bool known = false;
  const std::lock_guard lock(mutex_);
  for (const std::string& other : hashes_) {
    known |= CRYPTO_memcmp(hash.data(), other.data(), hash.size()) == 0;
  }
  return known ? absl::OkStatus() : absl::UnauthenticatedError("the bearer token is not valid");
}

}  // namespace fk20
