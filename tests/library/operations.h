// For C++ tests of libfk20: a call of each of its functions, and the right answer.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "client/c/fk20.h"

namespace fk20::testing {

// Loads mainnet's setup with these variables, and the smallest tables. Each has a context of its
// own.
class Library {
 public:
  explicit Library(const std::map<std::string, std::string>& variables);
  Library(const Library&) = delete;
  ~Library();

  // Sets the variables as the constructor does, and no more.
  static void Configure(const std::map<std::string, std::string>& variables);

  // Proves until the full tables are there.
  void Grow() const;

  KZGSettings settings = {};
};

struct LibraryCall {
  std::string name;
  // Allocates nothing itself, if `out` is as large as `answer`.
  std::function<C_KZG_RET(const KZGSettings*, void* out)> make;
  std::string answer;
  C_KZG_RET code = C_KZG_OK;
};

// Their answers have passed the reference code.
const std::vector<LibraryCall>& LibraryCalls();

}  // namespace fk20::testing
