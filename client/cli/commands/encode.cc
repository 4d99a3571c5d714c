// fk20 encode and fk20 decode.
#include "absl/strings/str_cat.h"
#include "client/cli/commands/commands.h"
#include "client/cli/input/sources.h"
#include "client/cli/job/job.h"
#include "client/formats/payload.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {

using formats::BadInput;

absl::Status Encode(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::vector<File> files, FindInputs(settings));
  FK20_ASSIGN_OR_RETURN(const auto writer, Writer::Open(settings, TotalSize(files)));
  if (files.size() != 1) return BadInput("encode takes one file; pack several with tar first");
  if (!settings.hex) FK20_RETURN_IF_ERROR(writer->ExpectBinary());
  formats::Input input =
      OpenInput(files[0].path, {.on_read = [&](size_t bytes) { writer->CountRead(bytes, 0); }});
  formats::PayloadEncoder encoder;
  for (bool last = false; !last;) {
    std::string_view piece = input.Peek(formats::kPayloadBytesPerBlob + 1);
    if (!input.status().ok()) {
      return BadInput("%s: %s", DisplayName(files[0].path), input.status().message());
    }
    last = piece.size() <= formats::kPayloadBytesPerBlob;
    piece = piece.substr(0, formats::kPayloadBytesPerBlob);
    const std::string blob = encoder.Encode(piece, last);
    input.Skip(piece.size());
    FK20_RETURN_IF_ERROR(writer->Take(Row{settings.hex ? formats::ToHex(blob) + "\n" : blob}));
  }
  return writer->Finish(nullptr);
}

absl::Status Decode(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const std::vector<File> files, FindInputs(settings));
  FK20_ASSIGN_OR_RETURN(const auto writer, Writer::Open(settings, TotalSize(files)));
  const auto warn = [&](std::string text) { writer->Take(Warning{std::move(text)}).IgnoreError(); };
  formats::PayloadDecoder decoder;
  Entry entry;
  const auto on_record = [&](formats::Record record) {
    entry.draft.record = std::move(record);
    if (const absl::Status status = entry.ExpectBlob(); !status.ok()) return entry.Blame(status);
    absl::StatusOr<std::string> piece = decoder.Decode(entry.draft.record.blob.Flatten());
    if (!piece.ok()) return entry.Blame(piece.status());
    ++entry.index;
    return writer->Take(Row{*std::move(piece)});
  };
  const auto on_file = [&](const InputFile& file, formats::Input& input) {
    entry = {.file = file.name};
    return formats::ReadBlobs(
        file.name, input,
        {.format = settings.format,
         .with_claims = false,
         .on_record = on_record,
         .on_warning = [&](std::string_view text) { warn(absl::StrCat(file.name, ": ", text)); },
         .allow_empty_block = file.is_one_of_many});
  };
  FK20_RETURN_IF_ERROR(ForEachSource(
      files, {.on_file = on_file,
              .on_warning = warn,
              .hooks = {.on_read = [&](size_t bytes) { writer->CountRead(bytes, 0); }},
              .exclude = settings.exclude}));
  if (const absl::Status status = decoder.Finish(); !status.ok()) {
    return BadInput("%s: %s", entry.file, status.message());
  }
  return writer->Finish(nullptr);
}

}  // namespace fk20::cli
