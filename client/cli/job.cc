#include "client/cli/job.h"

#include <deque>
#include <future>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/errors.h"
#include "client/formats/json.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

// Enough to keep a GPU and the network busy while the next batch is read.
constexpr size_t kBlobsPerBatch = 32;
constexpr size_t kBatchesInFlight = 4;

// The library names a blob by its place in the batch.
absl::Status NameBlob(const absl::Status& status, std::span<const Entry> batch) {
  const std::optional<client::BlobError> error = client::ParseBlobError(status);
  if (!error || error->index >= batch.size()) return status;
  return batch[error->index].Blame(absl::InvalidArgumentError(error->cause));
}

}  // namespace

std::string Entry::Place() const { return absl::StrCat(file, ": blob ", index); }

absl::Status Entry::Blame(const absl::Status& status) const {
  return {status.code(), absl::StrCat(Place(), ": ", status.message())};
}

absl::StatusOr<std::unique_ptr<Job>> Job::Start(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(FileList files, ListFiles(settings.files));
  FK20_ASSIGN_OR_RETURN(std::unique_ptr<Output> output, Output::Open(settings.output));
  return std::unique_ptr<Job>(new Job(settings, std::move(files), std::move(output)));
}

absl::Status Job::ForEachFile(
    const std::function<absl::Status(const std::string&, formats::Input&)>& visit) {
  for (const std::string& path : files_.paths) {
    formats::Input input = OpenInput(path, [this](size_t bytes) { bytes_read_ += bytes; });
    FK20_RETURN_IF_ERROR(visit(DisplayName(path), input));
  }
  return absl::OkStatus();
}

absl::Status Job::ForEachBlob(bool with_claims, const std::function<absl::Status(Entry)>& visit) {
  return ForEachFile([&](const std::string& name, formats::Input& input) {
    size_t index = 0;
    const auto on_record = [&](formats::Record record) {
      ++blobs_read_;
      return visit({.file = name, .index = index++, .record = std::move(record)});
    };
    const auto on_warning = [&](std::string_view warning) {
      progress_.Clear();
      std::cerr << absl::StrCat("fk20: ", name, ": ", warning, "\n");
    };
    return formats::ReadBlobs(name, input,
                              {.format = settings_.format,
                               .with_claims = with_claims,
                               .on_record = on_record,
                               .on_warning = on_warning});
  });
}

absl::Status Job::MapBlobs(bool with_claims, const Work& work) {
  using Rows = absl::StatusOr<std::vector<std::string>>;
  std::deque<std::future<Rows>> in_flight;
  const auto drain_to = [&](size_t size) {
    for (; in_flight.size() > size; in_flight.pop_front()) {
      FK20_RETURN_IF_ERROR(WriteRows(in_flight.front().get()));
    }
    return absl::OkStatus();
  };
  std::vector<Entry> batch;
  const auto launch = [&] {
    in_flight.push_back(
        std::async(std::launch::async, [&work, batch = std::exchange(batch, {})]() -> Rows {
          Rows rows = work(batch);
          if (!rows.ok()) return NameBlob(rows.status(), batch);
          return rows;
        }));
  };

  FK20_RETURN_IF_ERROR(ForEachBlob(with_claims, [&](Entry entry) {
    if (batch.size() == kBlobsPerBatch ||
        (!batch.empty() && batch[0].record.cell_size != entry.record.cell_size)) {
      FK20_RETURN_IF_ERROR(drain_to(kBatchesInFlight - 1));
      launch();
    }
    batch.push_back(std::move(entry));
    return absl::OkStatus();
  }));
  launch();
  FK20_RETURN_IF_ERROR(drain_to(0));
  return Write(settings_.json ? "\n]}\n" : "", 0);
}

absl::Status Job::WriteRows(const absl::StatusOr<std::vector<std::string>>& rows) {
  FK20_RETURN_IF_ERROR(rows.status());
  for (const std::string& row : *rows) {
    if (settings_.json)
      FK20_RETURN_IF_ERROR(Write(blobs_done_ == 0 ? "{\"blobs\": [\n" : ",\n", 0));
    FK20_RETURN_IF_ERROR(Write(row, 1));
  }
  return absl::OkStatus();
}

absl::Status Job::Write(std::string_view bytes, size_t blobs) {
  const bool shares_terminal = output_->IsTerminal();
  if (shares_terminal) progress_.Clear();
  FK20_RETURN_IF_ERROR(output_->Write(bytes));
  blobs_done_ += blobs;
  if (blobs == 0 || (shares_terminal && !bytes.ends_with('\n'))) return absl::OkStatus();

  // The reading runs ahead of the work.
  std::optional<double> fraction;
  if (files_.bytes > 0) {
    fraction = 1.0 * bytes_read_ / *files_.bytes * blobs_done_ / std::max(blobs_read_, blobs_done_);
  }
  progress_.Show(blobs_done_, fraction);
  return absl::OkStatus();
}

absl::Status Job::ExpectBinaryOutput() const {
  if (!output_->IsTerminal()) return absl::OkStatus();
  return formats::BadInput("the output is binary, so redirect it or use --output");
}

std::string Job::Tally() const {
  return absl::StrFormat("%d blob%s in %.3f s", blobs_done_, blobs_done_ == 1 ? "" : "s",
                         absl::ToDoubleSeconds(absl::Now() - start_));
}

absl::Status Job::Commit() {
  progress_.Clear();
  return output_->Commit();
}

std::string SourceMembers(const Entry& entry) {
  return absl::StrCat("\"file\": ", formats::QuoteJson(entry.file), ", \"index\": ", entry.index);
}

}  // namespace fk20::cli
