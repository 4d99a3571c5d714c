#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/scheduler/job.h"

namespace fk20 {

// The bearer tokens of a file, whose lines are `TOKEN [name=NAME] [priority=HIGHEST]`, blank, or
// start with #. Only their hashes are kept, and no error holds one. Any thread may call Check.
class Tokens {
 public:
  struct Bearer {
    std::string hash;
    std::string name;    // Its line's number, if it has none.
    bool named = false;  // Tokens with one name are one caller.
    Priority highest = Priority::kUrgent;

    bool operator==(const Bearer&) const = default;
  };

  // Fails if the file holds no token.
  static absl::StatusOr<std::unique_ptr<Tokens>> Load(std::string path);

  // Reads the file again, and says whether its tokens have changed. An error changes nothing, and
  // an empty file is an error: it takes one with a comment alone to revoke every token. A pipe is
  // read only by Load.
  absl::StatusOr<bool> Reload();

  bool empty() const;

  // Checks the value of an `authorization` header, in time that does not depend on the tokens'
  // bytes. Fails with UNAUTHENTICATED.
  absl::StatusOr<Bearer> Check(std::string_view authorization) const;

 private:
  Tokens(std::string path, std::vector<Bearer> bearers);

  const std::string path_;
  const bool is_file_;
  mutable std::mutex mutex_;
  std::vector<Bearer> bearers_;  // Guarded by mutex_.
};

}  // namespace fk20
