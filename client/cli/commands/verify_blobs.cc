// The part of finding.h that checks blobs.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cli/commands/finding.h"
#include "kernels/hash.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;
using formats::Record;

struct Subject {
  const Entry& entry;
  const Record& record;
  std::string commitment;  // The blob's true one if there is a blob, and else the file's.
  std::string cells;       // All of them, if they were computed.
  std::optional<Verdict> cell_proofs, blob_proof, evaluation;
};

// Checks a batch with one call for each kind of claim that it has.
class Verifier {
 public:
  Verifier(Job& job, std::span<const Entry> batch)
      : clients_(job.clients()), options_(job.call_options()) {
    options_.cell_size = batch[0].record().cell_size;
    for (const Entry& entry : batch) {
      subjects_.push_back({entry, entry.record(), entry.record().commitment});
    }
  }

  absl::StatusOr<std::vector<Finding>> Run() {
    FK20_RETURN_IF_ERROR(VerifyProvedBlobs());
    FK20_RETURN_IF_ERROR(Recompute());
    FK20_RETURN_IF_ERROR(VerifyBlobProofs());
    FK20_RETURN_IF_ERROR(VerifyCellProofs());
    FK20_RETURN_IF_ERROR(VerifyEvaluations());
    std::vector<Finding> findings;
    for (const Subject& subject : subjects_) findings.push_back(Conclude(subject));
    return findings;
  }

 private:
  client::Client client() { return clients_.For(options_.cell_size); }

  // Sends the claims that `claim_of` finds, and gives each subject its verdict.
  template <typename Claim>
  absl::Status Ask(auto method, std::optional<Verdict> Subject::* verdict, auto claim_of) {
    std::vector<Claim> claims;
    std::vector<Subject*> owners;
    for (Subject& subject : subjects_) {
      std::optional<Claim> claim = claim_of(subject);
      if (!claim) continue;
      claims.push_back(*std::move(claim));
      owners.push_back(&subject);
    }
    if (claims.empty()) return absl::OkStatus();
    FK20_ASSIGN_OR_RETURN(auto verdicts, clients_.Take((client().*method)(claims, options_)));
    for (size_t i = 0; i < claims.size(); ++i) owners[i]->*verdict = std::move(verdicts[i]);
    return absl::OkStatus();
  }

  // If all of a blob's cells open the file's commitment, then that is the blob's. So the usual file
  // takes this one call, and no cell travels.
  absl::Status VerifyProvedBlobs() {
    using Claim = client::ProvedBlob;
    return Ask<Claim>(&client::Client::VerifyCellProofs, &Subject::cell_proofs,
                      [&](const Subject& subject) -> std::optional<Claim> {
                        const Record& record = subject.record;
                        if (record.blob.empty() || record.commitment.empty() ||
                            !record.cells.empty() ||
                            record.cell_proofs.size() != CellsPerBlob(options_.cell_size)) {
                          return std::nullopt;
                        }
                        Claim claim{record.blob, record.commitment};
                        for (const auto& [index, proof] : record.cell_proofs) {
                          claim.cell_proofs += proof;
                        }
                        return claim;
                      });
  }

  // Every other blob, and one that failed there, is compared with what is computed from it.
  absl::Status Recompute() {
    client::CallOptions options = options_;
    options.outputs.commitment = true;
    std::vector<absl::Cord> blobs;
    std::vector<Subject*> owners;
    for (Subject& subject : subjects_) {
      const Record& record = subject.record;
      const bool proved = subject.cell_proofs && subject.cell_proofs->kind == Verdict::Kind::kValid;
      if (record.blob.empty() || proved) continue;
      blobs.push_back(record.blob);
      owners.push_back(&subject);
      options.outputs.cells |=
          !record.cells.empty() || (!record.cell_proofs.empty() && !subject.cell_proofs);
    }
    if (blobs.empty()) return absl::OkStatus();
    FK20_ASSIGN_OR_RETURN(auto results, clients_.Take(client().Prove(blobs, options)));
    for (size_t i = 0; i < owners.size(); ++i) {
      owners[i]->commitment = std::move(results[i].commitment);
      owners[i]->cells = std::move(results[i].cells);
    }
    return absl::OkStatus();
  }

  absl::Status VerifyBlobProofs() {
    return Ask<BlobClaim>(&client::Client::VerifyBlobs, &Subject::blob_proof,
                          [](const Subject& subject) -> std::optional<BlobClaim> {
                            const Record& record = subject.record;
                            if (record.blob_proof.empty()) return std::nullopt;
                            return BlobClaim{record.blob, subject.commitment, record.blob_proof};
                          });
  }

  absl::Status VerifyCellProofs() {
    return Ask<CellBatch>(&client::Client::VerifyCells, &Subject::cell_proofs,
                          std::bind_front(&Verifier::CellClaims, this));
  }

  absl::Status VerifyEvaluations() {
    return Ask<Opening>(&client::Client::VerifyOpenings, &Subject::evaluation,
                        [](const Subject& subject) -> std::optional<Opening> {
                          const auto& claim = subject.entry.draft.evaluation;
                          if (!claim) return std::nullopt;
                          return Opening{subject.commitment, claim->point, claim->value,
                                         claim->proof};
                        });
  }

  std::string_view ComputedCell(const Subject& subject, uint32_t index) const {
    const size_t bytes = BytesPerCell(options_.cell_size);
    return std::string_view(subject.cells).substr(index * bytes, bytes);
  }

  // Without the blob, only the proofs that come with their cells say anything.
  std::optional<CellBatch> CellClaims(const Subject& subject) const {
    const Record& record = subject.record;
    if (subject.cell_proofs || record.cell_proofs.empty()) return std::nullopt;
    CellBatch claims;
    for (const auto& [index, proof] : record.cell_proofs) {
      if (record.blob.empty() && !record.cells.contains(index)) continue;
      claims.commitments.Append(subject.commitment);
      claims.cell_indices.push_back(index);
      claims.cells.Append(record.blob.empty() ? record.cells.at(index)
                                              : ComputedCell(subject, index));
      claims.proofs.Append(proof);
    }
    return claims;
  }

  Finding Conclude(const Subject& subject) const {
    const Record& record = subject.record;
    const bool has_blob = !record.blob.empty();
    Finding finding;
    if (!record.commitment.empty() && (has_blob || !record.other_commitments.empty())) {
      finding.Expect(record.commitment == subject.commitment && record.other_commitments.empty(),
                     "commitment", "the commitment is not the blob's");
    }
    if (!record.versioned_hash.empty()) {
      finding.Expect(record.versioned_hash == VersionedHash(subject.commitment) &&
                         record.other_versioned_hashes.empty(),
                     "versioned hash", "the versioned hash is not the blob's");
    }
    if (has_blob && !record.cells.empty()) {
      const auto wrong = std::ranges::find_if(record.cells, [&](const auto& cell) {
        return cell.second != ComputedCell(subject, cell.first);
      });
      const bool all_right = wrong == record.cells.end();
      finding.Expect(all_right, absl::StrCat(record.cells.size(), " cells"),
                     all_right ? "" : absl::StrCat("cell ", wrong->first, " is not the blob's"));
    }
    if (subject.blob_proof) {
      finding.Judge(*subject.blob_proof, "blob proof", "the blob proof is false");
    }
    if (subject.cell_proofs) {
      const size_t count = has_blob ? record.cell_proofs.size() : record.cells.size();
      finding.Judge(*subject.cell_proofs, absl::StrCat(count, " cell proofs"),
                    "a cell proof is false");
    }
    if (subject.evaluation) finding.Judge(*subject.evaluation, "opening", "the opening is false");
    if (record.placeholder_proof) finding.note = "no blob proof, only Fulu's placeholder";
    return finding;
  }

  Clients& clients_;
  client::CallOptions options_;
  std::vector<Subject> subjects_;
};

}  // namespace

absl::Status CheckVerifiable(const Entry& entry) {
  const Record& record = entry.record();
  if (!record.blob.empty()) {
    if (record.commitment.empty() && record.versioned_hash.empty() && record.blob_proof.empty() &&
        record.cell_proofs.empty() && record.cells.size() <= CellsPerBlob(record.cell_size) / 2 &&
        !entry.draft.evaluation) {
      return BadInput("it carries no commitment, hash or proof to verify");
    }
    return absl::OkStatus();
  }
  if (record.commitment.empty()) {
    return BadInput("its cells come without a commitment; --commitments can give it");
  }
  if (!record.blob_proof.empty()) return BadInput("its blob proof comes without the blob");
  for (const auto& [index, cell] : record.cells) {
    if (!record.cell_proofs.contains(index)) return BadInput("cell %d has no proof", index);
  }
  return absl::OkStatus();
}

absl::StatusOr<Rows> VerifyBatch(Job& job, std::span<const Entry> batch) {
  FK20_ASSIGN_OR_RETURN(const std::vector<Finding> findings, Verifier(job, batch).Run());
  Rows rows;
  for (size_t i = 0; i < batch.size(); ++i) {
    rows.push_back(findings[i].BlobRow(batch[i], job.settings().json));
  }
  return rows;
}

}  // namespace fk20::cli
