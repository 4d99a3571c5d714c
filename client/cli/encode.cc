// fk20 encode and fk20 decode.
#include "client/cli/commands.h"
#include "client/cli/job.h"
#include "client/formats/payload.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {

using formats::BadInput;

absl::Status Encode(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  if (job->file_count() != 1) return BadInput("encode takes one file; pack several with tar first");
  if (!settings.hex) FK20_RETURN_IF_ERROR(job->ExpectBinaryOutput());
  FK20_RETURN_IF_ERROR(job->ForEachFile([&](const std::string& name, formats::Input& input) {
    formats::PayloadEncoder encoder;
    for (bool last = false; !last;) {
      std::string_view piece = input.Peek(formats::kPayloadBytesPerBlob + 1);
      if (!input.status().ok()) return BadInput("%s: %s", name, input.status().message());
      last = piece.size() <= formats::kPayloadBytesPerBlob;
      piece = piece.substr(0, formats::kPayloadBytesPerBlob);
      const std::string blob = encoder.Encode(piece, last);
      input.Skip(piece.size());
      FK20_RETURN_IF_ERROR(job->Write(settings.hex ? formats::ToHex(blob) + "\n" : blob, 1));
    }
    return absl::OkStatus();
  }));
  return job->Commit();
}

absl::Status Decode(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Job> job, Job::Start(settings));
  formats::PayloadDecoder decoder;
  std::string last_file;
  FK20_RETURN_IF_ERROR(job->ForEachBlob(/*with_claims=*/false, [&](const Entry& entry) {
    last_file = entry.file;
    if (entry.record.blob.empty()) {
      return entry.Blame(BadInput("it holds only some cells; use fk20 recover"));
    }
    const absl::StatusOr<std::string> piece = decoder.Decode(std::string(entry.record.blob));
    return piece.ok() ? job->Write(*piece, 1) : entry.Blame(piece.status());
  }));
  if (const absl::Status status = decoder.Finish(); !status.ok()) {
    return BadInput("%s: %s", last_file, status.message());
  }
  return job->Commit();
}

}  // namespace fk20::cli
