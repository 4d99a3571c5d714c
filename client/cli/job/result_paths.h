#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "client/cli/flags/settings.h"
#include "client/cli/job/work.h"

namespace fk20::cli {

// Where results go with --output_dir, and which are there already.
class ResultPaths {
 public:
  ResultPaths(const Settings& settings, const Work& work) : settings_(settings), work_(work) {}

  bool enabled() const { return !settings_.output_dir.empty(); }
  size_t skipped() const { return skipped_; }

  std::string Of(const std::string& relative_path) const {
    return absl::StrCat(settings_.output_dir, "/", relative_path, Extension());
  }

  bool Skip(const std::string& relative_path) {
    if (!settings_.skip_existing) return false;
    const std::string path = Of(relative_path);
    std::error_code error;
    const bool done = std::filesystem::is_regular_file(path, error) && work_.is_final(path);
    skipped_ += done;
    return done;
  }

  // False if another input has taken the name.
  bool Claim(const std::string& relative_path) { return claimed_.insert(relative_path).second; }

 private:
  std::string_view Extension() const {
    if (work_.transaction) return settings_.binary ? ".rlp" : ".hex";
    if (settings_.emit == Emit::kBlobs) return ".blobs";
    if (settings_.emit == Emit::kColumns) return ".columns";
    return settings_.jsonl ? ".jsonl" : ".json";
  }

  const Settings& settings_;
  const Work& work_;
  std::set<std::string> claimed_;
  size_t skipped_ = 0;
};

}  // namespace fk20::cli
