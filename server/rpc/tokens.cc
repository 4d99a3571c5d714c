#include "server/rpc/tokens.h"

#include <openssl/crypto.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"
#include "server/rpc/access_file.h"

namespace fk20 {
namespace {

using Bearer = Tokens::Bearer;

AccessFile FileAt(const std::string& path) { return {"token_file", path}; }

std::optional<Bearer> ParseLine(std::string_view line, size_t number) {
  const std::vector<std::string_view> words =
      absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  Bearer bearer{.hash = Sha256({words.front()}), .name = absl::StrCat("line ", number)};
  for (size_t i = 0; i < words.size(); ++i) {
    std::string_view word = words[i];
    if (!std::ranges::all_of(word, absl::ascii_isgraph)) return std::nullopt;
    if (i == 0) continue;
    if (absl::ConsumePrefix(&word, "name=") && !word.empty()) {
      bearer.name = word;
      bearer.named = true;
      continue;
    }
    const auto is_meant = [&](Priority priority) {
      return word == absl::StrCat("priority=", Name(priority));
    };
    const auto priority = std::ranges::find_if(kPriorities, is_meant);
    if (priority == kPriorities.end()) return std::nullopt;
    bearer.highest = *priority;
  }
  return bearer;
}

absl::StatusOr<std::vector<Bearer>> Parse(const AccessFile& file, std::string_view text) {
  absl::ConsumePrefix(&text, "\xef\xbb\xbf");
  if (absl::StripAsciiWhitespace(text).empty()) return file.Refuse("it is empty, and has no token");
  std::vector<Bearer> bearers;
  size_t number = 0;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.starts_with('#')) continue;
    const std::optional<Bearer> bearer = ParseLine(line, number);
    if (!bearer) {
      return file.Refuse(
          absl::StrCat("line ", number,
                       " is not a token, which is printable ASCII with no spaces, "
                       "and then at most name=NAME and priority=urgent, normal or bulk"));
    }
    bearers.push_back(*bearer);
  }
  return bearers;
}

}  // namespace

Tokens::Tokens(std::string path, std::vector<Bearer> bearers)
    : path_(std::move(path)), is_file_(FileAt(path_).IsRegular()), bearers_(std::move(bearers)) {}

absl::StatusOr<std::unique_ptr<Tokens>> Tokens::Load(std::string path) {
  const AccessFile file = FileAt(path);
  FK20_ASSIGN_OR_RETURN(const std::string text, file.Read());
  FK20_ASSIGN_OR_RETURN(std::vector<Bearer> bearers, Parse(file, text));
  if (bearers.empty()) return file.Refuse("no token");
  return std::unique_ptr<Tokens>(new Tokens(std::move(path), std::move(bearers)));
}

absl::StatusOr<bool> Tokens::Reload() {
  if (!is_file_) return false;
  const AccessFile file = FileAt(path_);
  FK20_ASSIGN_OR_RETURN(const std::string text, file.ReadAgain());
  FK20_ASSIGN_OR_RETURN(std::vector<Bearer> bearers, Parse(file, text));
  const std::lock_guard lock(mutex_);
  bearers_.swap(bearers);
  return bearers_ != bearers;
}

bool Tokens::empty() const {
  const std::lock_guard lock(mutex_);
  return bearers_.empty();
}

absl::StatusOr<Bearer> Tokens::Check(std::string_view authorization) const {
  constexpr std::string_view kScheme = "bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) {
    return absl::UnauthenticatedError("the call needs the metadata `authorization: Bearer TOKEN`");
  }
  const std::string hash =
      Sha256({absl::StripAsciiWhitespace(authorization.substr(kScheme.size()))});
  const Bearer* found = nullptr;
  const std::lock_guard lock(mutex_);
  for (const Bearer& bearer : bearers_) {
    if (CRYPTO_memcmp(hash.data(), bearer.hash.data(), hash.size()) == 0) found = &bearer;
  }
  if (found == nullptr) return absl::UnauthenticatedError("the bearer token is not valid");
  return *found;
}

}  // namespace fk20
