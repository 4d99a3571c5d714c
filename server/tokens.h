#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace fk20 {

// The bearer tokens of a file: one to a line, with blank lines and lines that start with # left
// out. Only their hashes are kept, and no error holds one. Any thread may use it.
class Tokens {
 public:
  // Fails if the file holds no token.
  static absl::StatusOr<std::unique_ptr<Tokens>> Load(std::string path);

  // Reads the file again, and says whether its tokens have changed. An error changes nothing. An
  // empty file revokes every token.
  absl::StatusOr<bool> Reload();

  // Checks the value of an `authorization` header, in time that does not depend on the tokens'
  // bytes. Fails with UNAUTHENTICATED.
  absl::Status Check(std::string_view authorization) const;

 private:
  explicit Tokens(std::string path);

  const std::string path_;
  mutable std::mutex mutex_;
  std::vector<std::string> hashes_;  // Guarded by mutex_.
};

}  // namespace fk20
