// fk20 verify, and the rows that it prints.
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/finding.h"
#include "client/formats/json.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::QuoteJson;

constexpr std::string_view kInvalidInJson = R"("valid": false)";

std::string ToJson(const Finding& finding, std::string_view source) {
  return absl::StrFormat(
      R"({%s, "checked": ["%s"], %s%s})", source, absl::StrJoin(finding.checked, "\", \""),
      finding.fault.empty()
          ? R"("valid": true)"
          : absl::StrCat(kInvalidInJson, ", \"reason\": ", QuoteJson(finding.fault)),
      finding.note.empty() ? "" : ", \"note\": " + QuoteJson(finding.note));
}

std::string ToText(const Finding& finding, std::string_view place, std::string_view valid) {
  if (!finding.fault.empty()) return absl::StrCat(place, ": INVALID: ", finding.fault, "\n");
  return absl::StrCat(place, valid, " (", absl::StrJoin(finding.checked, ", "),
                      finding.note.empty() ? "" : "; ", finding.note, ")\n");
}

std::string FaultAt(const Finding& finding, std::string_view place) {
  return finding.fault.empty() ? "" : absl::StrCat(place, ": ", finding.fault);
}

std::string Conclusion(const Tally& tally) {
  if (tally.errors > 0)
    return absl::StrCat(tally.faults, " invalid, and some input was not checked");
  if (tally.faults > 0) return absl::StrCat(tally.faults, " invalid");
  return tally.blobs > 0 ? "all valid" : "nothing to check";
}

}  // namespace

void Finding::Expect(bool holds, std::string_view what, std::string_view otherwise) {
  checked.emplace_back(what);
  if (!holds && fault.empty()) fault = otherwise;
}

void Finding::Judge(const Verdict& verdict, std::string_view what, std::string_view if_false) {
  Expect(verdict.kind == Verdict::Kind::kValid, what,
         verdict.kind == Verdict::Kind::kMalformed
             ? absl::StrCat("malformed: ", DisplayName(verdict.reason))
             : if_false);
}

Row Finding::BlobRow(const Entry& entry, bool json) const {
  const std::string place = entry.Place();
  return {.bytes = json ? ToJson(*this, entry.SourceMembers()) : ToText(*this, place, ": valid"),
          .fault = FaultAt(*this, place)};
}

Row Finding::ColumnRow(const std::string& file, const formats::Column& column, bool json) const {
  const std::optional<uint64_t> slot = column.block.slot;
  const std::string place =
      absl::StrCat(file, slot ? absl::StrCat(": slot ", *slot) : "", ": column ", column.index);
  const std::string source =
      absl::StrCat("\"file\": ", QuoteJson(file), slot ? absl::StrCat(", \"slot\": ", *slot) : "",
                   ", \"column\": ", column.index);
  return {.bytes = json ? ToJson(*this, source) : ToText(*this, place, " is valid"),
          .blobs = 0,
          .columns = 1,
          .fault = FaultAt(*this, place)};
}

bool IsAllValid(const std::string& path) {
  std::ifstream result(path);
  for (std::string line; std::getline(result, line);) {
    if (absl::StrContains(line, kInvalidInJson)) return false;
  }
  return result.eof();
}

absl::Status Verify(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  const auto summary = [&](const Tally& tally) {
    return absl::StrCat("Checked ", tally.ToString(), job->clients().Origins(), ": ",
                        Conclusion(tally), ".\n");
  };
  // A resumed run must still fail for what an earlier one found false.
  return job->Run({.check = CheckVerifiable,
                   .batch = std::bind_front(VerifyBatch, std::ref(*job)),
                   .columns = std::bind_front(VerifyColumns, std::ref(*job)),
                   .column_need = ColumnNeed::kCommitments,
                   .is_final = IsAllValid,
                   .summary = summary});
}

}  // namespace fk20::cli
