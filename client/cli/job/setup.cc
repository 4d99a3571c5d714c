#include "client/cli/job/setup.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cli/input/files.h"
#include "client/formats/text.h"
#include "kernels/spec.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

constexpr size_t kMaxSetupMib = 16;

// The file with mainnet's monomial points put in. They fit no other setup, so no other loads.
std::string WithMainnetMonomials(const std::string& content) {
  formats::Input bytes(content);
  std::optional<formats::Input> narrow = formats::AsText(bytes);
  std::string text(narrow ? narrow->Peek(2 * content.size()) : "");
  std::string packed;
  for (const blst_p1_affine& point : Setup::Mainnet()->g1()) {
    byte compressed[kBytesPerPoint];
    blst_p1_affine_compress(compressed, &point);
    packed.append(std::begin(compressed), std::end(compressed));
  }
  if (const size_t brace = text.find('{'); brace != text.npos) {
    return text.insert(
        brace + 1,
        absl::StrCat("\"g1_monomial\": ", formats::ToHexList(packed, kBytesPerPoint), ","));
  }
  for (size_t at = 0; at < packed.size(); at += kBytesPerPoint) {
    absl::StrAppend(&text, "\n", absl::BytesToHexString(packed.substr(at, kBytesPerPoint)));
  }
  return text;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Setup>> LoadSetup(const std::string& path) {
  FK20_ASSIGN_OR_RETURN(const std::string content, ReadSmallFile(path, kMaxSetupMib));
  absl::StatusOr<std::shared_ptr<const Setup>> setup = Setup::Parse(content);
  if (setup.ok()) return setup;
  if (auto completed = Setup::Parse(WithMainnetMonomials(content)); completed.ok())
    return completed;
  return formats::BadInput("%s: %s", DisplayName(path), setup.status().message());
}

}  // namespace fk20::cli
