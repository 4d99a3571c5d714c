// What a rollup's batch poster does with the library: batch_poster HOST:PORT < data
#include <iostream>
#include <iterator>

#include "absl/strings/escaping.h"
#include "client/fallback.h"
#include "client/formats/payload.h"
#include "client/local.h"
#include "client/remote.h"
#include "kernels/status_macros.h"

namespace {

namespace client = fk20::client;

absl::Status Post(const std::string& target, std::string_view data) {
  // Once, at start-up.
  FK20_ASSIGN_OR_RETURN(const client::Client service, client::Connect({.target = target}));
  FK20_ASSIGN_OR_RETURN(const client::Client cpu,
                        client::StartLocal({.engine = {.table_mib = 32}}));
  const client::Client kzg = client::WithFallback(service, cpu);

  // For each transaction.
  const std::vector<absl::Cord> blobs = {
      absl::Cord(fk20::formats::PayloadEncoder().Encode(data, true))};
  FK20_ASSIGN_OR_RETURN(const auto reply, kzg.Prove(blobs, {.timeout = absl::Seconds(2)}));
  if (!reply.fallback_cause.ok()) std::cerr << "proved here: " << reply.fallback_cause << "\n";

  // The hashes go in the transaction; the blobs, commitments and cell proofs in its wrapper.
  for (const client::BlobResult& result : reply.results) {
    std::cout << "0x" << absl::BytesToHexString(result.versioned_hash) << "\n";
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string data(std::istreambuf_iterator<char>(std::cin), {});
  const absl::Status status =
      argc == 2 && data.size() <= fk20::formats::kPayloadBytesPerBlob
          ? Post(argv[1], data)
          : absl::InvalidArgumentError("give an address, and a blob's worth of data");
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
