// fk20 upgrade.
#include "absl/strings/str_format.h"
#include "client/cli/commands/commands.h"
#include "client/cli/job/job.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;

// Replaces whatever proofs the bundle has by cell proofs. A node would refuse a transaction whose
// blobs, commitments and hashes disagree, so this does too.
absl::Status GiveCellProofs(const std::string& name, Job& job, formats::Bundle& bundle) {
  Clients& clients = job.clients();
  const size_t count = bundle.blobs.size();
  if (count == 0 || bundle.commitments.size() != count || bundle.versioned_hashes.size() != count) {
    return BadInput("%s: the transaction has %d blobs, %d commitments and %d versioned hashes",
                    name, count, bundle.commitments.size(), bundle.versioned_hashes.size());
  }
  const std::vector<absl::Cord> blobs(bundle.blobs.begin(), bundle.blobs.end());
  const auto results = clients.Take(clients.For(kDefaultCellSize).Prove(blobs, job.call_options()));
  if (absl::IsInvalidArgument(results.status())) {
    return BadInput("%s: %s", name, results.status().message());
  }
  FK20_RETURN_IF_ERROR(results.status());
  bundle.proofs.clear();
  for (size_t i = 0; i < count; ++i) {
    const client::BlobResult& result = (*results)[i];
    if (bundle.commitments[i] != result.commitment) {
      return FalseClaim(absl::StrFormat("%s: blob %d: the commitment is not the blob's", name, i));
    }
    if (bundle.versioned_hashes[i] != result.versioned_hash) {
      return FalseClaim(absl::StrFormat(
          "%s: blob %d: the commitment does not match the transaction's versioned hash", name, i));
    }
    std::ranges::move(formats::Unpack(result.cell_proofs, kBytesPerPoint),
                      std::back_inserter(bundle.proofs));
  }
  return absl::OkStatus();
}

absl::StatusOr<Rows> UpgradeOne(Job& job, const std::string& name,
                                formats::Transaction transaction) {
  FK20_RETURN_IF_ERROR(GiveCellProofs(name, job, transaction.bundle));
  transaction.version = 1;
  const std::string bytes = formats::WriteTransaction(transaction);
  return Rows{Row{.bytes = job.settings().binary ? bytes : formats::ToHex(bytes) + "\n",
                  .blobs = transaction.bundle.blobs.size()}};
}

}  // namespace

absl::Status Upgrade(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  if (settings.binary) FK20_RETURN_IF_ERROR(job->writer().ExpectBinary());
  return job->Run(
      {.with_claims = false, .transaction = std::bind_front(UpgradeOne, std::ref(*job))});
}

}  // namespace fk20::cli
