// fk20 verify.
#include <atomic>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/clients.h"
#include "client/cli/commands.h"
#include "client/cli/job.h"
#include "client/formats/json.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;
using formats::Record;

// What has been learned about one blob.
struct Finding {
  std::string commitment;  // Computed if there is a blob, and else the file's.
  std::string cells;       // All of them, if they were computed.
  std::vector<std::string> checked;
  std::string fault;  // The first. Empty if all is well.

  void Expect(bool holds, std::string_view what, std::string_view otherwise) {
    checked.emplace_back(what);
    if (!holds && fault.empty()) fault = otherwise;
  }
};

// Nothing in a file may pass unchecked.
absl::Status CheckVerifiable(const Record& record) {
  if (!record.blob.empty()) {
    if (record.commitment.empty() && record.versioned_hash.empty() && record.blob_proof.empty() &&
        record.cell_proofs.empty()) {
      return BadInput("it carries no commitment, hash or proof to verify");
    }
    return absl::OkStatus();
  }
  if (record.commitment.empty()) return BadInput("its cells come without a commitment");
  if (!record.blob_proof.empty()) return BadInput("its blob proof comes without the blob");
  for (const auto& [index, cell] : record.cells) {
    if (!record.cell_proofs.contains(index)) return BadInput("cell %d has no proof", index);
  }
  return absl::OkStatus();
}

// Checks a batch with at most three calls.
class Verifier {
 public:
  Verifier(Clients& clients, const Settings& settings, std::span<const Entry> batch)
      : clients_(clients),
        batch_(batch),
        options_{.cell_size = batch[0].record.cell_size,
                 .priority = settings.call.priority,
                 .timeout = settings.call.timeout},
        client_(clients.For(options_.cell_size)),
        findings_(batch.size()) {}

  absl::StatusOr<std::vector<Finding>> Run() && {
    for (const Entry& entry : batch_) {
      const absl::Status status = CheckVerifiable(entry.record);
      if (!status.ok()) return entry.Blame(status);
    }
    FK20_RETURN_IF_ERROR(Recompute());
    for (size_t i = 0; i < batch_.size(); ++i) Compare(batch_[i].record, findings_[i]);
    FK20_RETURN_IF_ERROR(VerifyBlobProofs());
    FK20_RETURN_IF_ERROR(VerifyCellProofs());
    return std::move(findings_);
  }

 private:
  absl::Status Recompute() {
    client::CallOptions options = options_;
    options.outputs.commitment = true;
    std::vector<absl::Cord> blobs;
    for (const Entry& entry : batch_) {
      const Record& record = entry.record;
      if (record.blob.empty()) continue;
      blobs.push_back(record.blob);
      options.outputs.cells |= !record.cells.empty() || !record.cell_proofs.empty();
    }
    FK20_ASSIGN_OR_RETURN(auto results, clients_.Take(client_.Prove(blobs, options)));
    auto result = results.begin();
    for (size_t i = 0; i < batch_.size(); ++i) {
      if (batch_[i].record.blob.empty()) {
        findings_[i].commitment = batch_[i].record.commitment;
      } else {
        findings_[i] = {.commitment = result->commitment, .cells = std::move(result->cells)};
        ++result;
      }
    }
    return absl::OkStatus();
  }

  std::string_view ComputedCell(const Finding& finding, uint32_t index) const {
    const size_t bytes = BytesPerCell(options_.cell_size);
    return std::string_view(finding.cells).substr(index * bytes, bytes);
  }

  void Compare(const Record& record, Finding& finding) const {
    if (!record.commitment.empty() && !record.blob.empty()) {
      finding.Expect(record.commitment == finding.commitment, "commitment",
                     "the commitment is not the blob's");
    }
    if (!record.versioned_hash.empty()) {
      finding.Expect(record.versioned_hash == VersionedHash(finding.commitment), "versioned hash",
                     "the versioned hash is not the blob's");
    }
    if (record.cells.empty() || record.blob.empty()) return;
    const auto wrong = std::ranges::find_if(record.cells, [&](const auto& cell) {
      return cell.second != ComputedCell(finding, cell.first);
    });
    const bool all_right = wrong == record.cells.end();
    finding.Expect(all_right, absl::StrCat(record.cells.size(), " cells"),
                   all_right ? "" : absl::StrCat("cell ", wrong->first, " is not the blob's"));
  }

  absl::Status VerifyBlobProofs() {
    std::vector<BlobClaim> claims;
    std::vector<Finding*> owners;
    for (size_t i = 0; i < batch_.size(); ++i) {
      const Record& record = batch_[i].record;
      if (record.blob_proof.empty()) continue;
      claims.push_back({record.blob, findings_[i].commitment, record.blob_proof});
      owners.push_back(&findings_[i]);
    }
    if (claims.empty()) return absl::OkStatus();
    FK20_ASSIGN_OR_RETURN(const auto verdicts,
                          clients_.Take(client_.VerifyBlobs(claims, options_)));
    for (size_t i = 0; i < claims.size(); ++i) {
      Judge(verdicts[i], "blob proof", "the blob proof is false", *owners[i]);
    }
    return absl::OkStatus();
  }

  absl::Status VerifyCellProofs() {
    std::vector<CellBatch> claims;
    std::vector<Finding*> owners;
    for (size_t i = 0; i < batch_.size(); ++i) {
      if (batch_[i].record.cell_proofs.empty()) continue;
      claims.push_back(CellClaims(batch_[i].record, findings_[i]));
      owners.push_back(&findings_[i]);
    }
    if (claims.empty()) return absl::OkStatus();
    FK20_ASSIGN_OR_RETURN(const auto verdicts,
                          clients_.Take(client_.VerifyCells(claims, options_)));
    for (size_t i = 0; i < claims.size(); ++i) {
      Judge(verdicts[i], absl::StrCat(claims[i].cell_indices.size(), " cell proofs"),
            "a cell proof is false", *owners[i]);
    }
    return absl::OkStatus();
  }

  // Without the blob, only the proofs that come with their cells say anything.
  CellBatch CellClaims(const Record& record, const Finding& finding) const {
    CellBatch claims;
    for (const auto& [index, proof] : record.cell_proofs) {
      if (record.blob.empty() && !record.cells.contains(index)) continue;
      claims.commitments.Append(finding.commitment);
      claims.cell_indices.push_back(index);
      claims.cells.Append(record.blob.empty() ? record.cells.at(index)
                                              : ComputedCell(finding, index));
      claims.proofs.Append(proof);
    }
    return claims;
  }

  static void Judge(const Verdict& verdict, std::string_view what, std::string_view if_false,
                    Finding& finding) {
    finding.Expect(verdict.kind == Verdict::Kind::kValid, what,
                   verdict.kind == Verdict::Kind::kMalformed
                       ? absl::StrCat("malformed: ", DisplayName(verdict.reason))
                       : if_false);
  }

  Clients& clients_;
  const std::span<const Entry> batch_;
  const client::CallOptions options_;
  const client::Client client_;
  std::vector<Finding> findings_;
};

std::string JsonRow(const Entry& entry, const Finding& finding) {
  const std::string verdict =
      finding.fault.empty() ? "true" : "false, \"reason\": " + formats::QuoteJson(finding.fault);
  return absl::StrFormat(R"({%s, "checked": ["%s"], "valid": %s})", SourceMembers(entry),
                         absl::StrJoin(finding.checked, "\", \""), verdict);
}

std::string TextRow(const Entry& entry, const Finding& finding) {
  if (!finding.fault.empty())
    return absl::StrCat(entry.Place(), ": INVALID: ", finding.fault, "\n");
  return absl::StrCat(entry.Place(), ": valid (", absl::StrJoin(finding.checked, ", "), ")\n");
}

}  // namespace

absl::Status Verify(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Clients> clients, Clients::Create(settings));
  std::atomic<size_t> faults = 0;
  std::string one_fault;  // Written by whoever counts the first.
  const auto work = [&](std::span<const Entry> batch) -> absl::StatusOr<std::vector<std::string>> {
    FK20_ASSIGN_OR_RETURN(const auto findings, Verifier(*clients, settings, batch).Run());
    std::vector<std::string> rows;
    for (size_t i = 0; i < batch.size(); ++i) {
      if (!findings[i].fault.empty() && faults++ == 0) {
        one_fault = absl::StrCat(batch[i].Place(), ": ", findings[i].fault);
      }
      rows.push_back((settings.json ? JsonRow : TextRow)(batch[i], findings[i]));
    }
    return rows;
  };
  FK20_RETURN_IF_ERROR(job->MapBlobs(/*with_claims=*/true, work));
  if (!settings.json) {
    const std::string verdict = faults == 0 ? "all valid" : absl::StrCat(faults.load(), " invalid");
    FK20_RETURN_IF_ERROR(job->Write(
        absl::StrCat("Checked ", job->Tally(), " ", clients->Origins(), ": ", verdict, ".\n"), 0));
  }
  FK20_RETURN_IF_ERROR(job->Commit());
  if (faults == 0) return absl::OkStatus();
  return FalseClaim(faults == 1 ? one_fault
                                : absl::StrCat(one_fault, "; and ", faults - 1, " more"));
}

}  // namespace fk20::cli
