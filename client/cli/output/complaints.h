// Warnings, and errors that are gone past, on standard error. A small file can cause millions.
#pragma once

#include <cstddef>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"

namespace fk20::cli {

// Of those in a row about one file, and of the warnings since the last result, only so many are
// shown. The rest are counted.
class Complaints {
 public:
  static constexpr size_t kMostInARow = 200;

  void Warn(std::string_view text) { ShowUnless(++warnings_ > kMostInARow, text); }

  // `text` begins with the file's name.
  void Report(std::string_view text) {
    const std::string_view file = text.substr(0, text.find(": "));
    if (file != file_) errors_ = 0;
    file_ = file;
    ShowUnless(++errors_ > kMostInARow, text);
  }

  // At each result, and at the end.
  void EndRun() {
    warnings_ = errors_ = 0;
    if (hidden_ > 0)
      Show(absl::StrCat(std::exchange(hidden_, 0), " more lines like those are not shown"));
  }

 private:
  void ShowUnless(bool is_hidden, std::string_view text) {
    hidden_ += is_hidden;
    if (!is_hidden) Show(text);
  }
  static void Show(std::string_view text) { std::cerr << absl::StrCat("fk20: ", text, "\n"); }

  std::string file_;
  size_t warnings_ = 0, errors_ = 0, hidden_ = 0;
};

}  // namespace fk20::cli
