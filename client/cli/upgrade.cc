// fk20 upgrade.
#include "absl/strings/str_format.h"
#include "client/cli/clients.h"
#include "client/cli/commands.h"
#include "client/cli/job.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;

// Replaces whatever proofs the bundle has by cell proofs. A node would refuse a transaction whose
// blobs, commitments and hashes disagree, so this does too.
absl::Status GiveCellProofs(const std::string& name, Clients& clients, const Settings& settings,
                            formats::Bundle& bundle) {
  const size_t count = bundle.blobs.size();
  if (count == 0 || bundle.commitments.size() != count || bundle.versioned_hashes.size() != count) {
    return BadInput("%s: the transaction has %d blobs, %d commitments and %d versioned hashes",
                    name, count, bundle.commitments.size(), bundle.versioned_hashes.size());
  }
  const std::vector<absl::Cord> blobs(bundle.blobs.begin(), bundle.blobs.end());
  const auto results = clients.Take(clients.For(kDefaultCellSize).Prove(blobs, settings.call));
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

}  // namespace

absl::Status Upgrade(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Clients> clients, Clients::Create(settings));
  if (settings.binary) FK20_RETURN_IF_ERROR(job->ExpectBinaryOutput());
  size_t transactions = 0;
  FK20_RETURN_IF_ERROR(job->ForEachFile([&](const std::string& name, formats::Input& input) {
    const auto refuse = [&](const formats::Record&) {
      return BadInput("%s: it holds blobs that are not in a transaction", name);
    };
    const auto upgrade = [&](formats::Transaction transaction) {
      if (transactions++ > 0 && settings.binary) {
        return BadInput("%s: --binary takes just one transaction", name);
      }
      FK20_RETURN_IF_ERROR(GiveCellProofs(name, *clients, settings, transaction.bundle));
      transaction.version = 1;
      const std::string bytes = formats::WriteTransaction(transaction);
      return job->Write(settings.binary ? bytes : formats::ToHex(bytes) + "\n",
                        transaction.bundle.blobs.size());
    };
    return formats::ReadBlobs(
        name, input, {.format = settings.format, .on_record = refuse, .on_transaction = upgrade});
  }));
  return job->Commit();
}

}  // namespace fk20::cli
