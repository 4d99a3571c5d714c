#include "client/cli/output/writer.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/output/false_claim.h"
#include "client/formats/json.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

// Each waits for the disk.
constexpr size_t kCommitsInFlight = 16;

std::string Counted(uint64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace

std::string Tally::ToString() const {
  return absl::StrFormat("%s%s in %.3f s", columns ? Counted(columns, "column") + " of " : "",
                         Counted(blobs, "blob"), absl::ToDoubleSeconds(elapsed));
}

absl::StatusOr<std::unique_ptr<Writer>> Writer::Open(const Settings& settings,
                                                     std::optional<uint64_t> total_bytes) {
  std::unique_ptr<Writer> writer(new Writer(settings, total_bytes));
  if (!writer->to_folder()) {
    FK20_ASSIGN_OR_RETURN(writer->output_, Output::Open(settings.output));
  }
  return writer;
}

void Writer::CountRead(uint64_t bytes, uint64_t blobs) {
  bytes_read_ += bytes;
  blobs_read_ += blobs;
}

absl::Status Writer::ExpectBinary() const {
  return output_ ? output_->ExpectBinary() : absl::OkStatus();
}

absl::Status Writer::Take(Event event) {
  if (fatal_.ok()) fatal_ = std::visit([&](const auto& which) { return Handle(which); }, event);
  return fatal_;
}

// True if the rows are the objects of {"blobs": [...]}.
bool Writer::in_list() const {
  return settings_.json && !settings_.jsonl && settings_.emit == Emit::kResults;
}

absl::Status Writer::Handle(const absl::StatusOr<Row>& row) {
  if (!row.ok()) return Report(row.status());
  complaints_.EndRun();
  if (!row->fault.empty() && tally_.faults++ == 0) first_fault_ = row->fault;
  if (!output_) return absl::OkStatus();
  FK20_RETURN_IF_ERROR(Write(*row));
  tally_.blobs += row->blobs;
  tally_.columns += row->columns;
  if (output_->is_terminal() && (in_list() || !row->bytes.ends_with('\n'))) return absl::OkStatus();

  // The reading runs ahead of the work.
  std::optional<double> fraction;
  if (total_bytes_ > 0) {
    fraction = 1.0 * bytes_read_ / *total_bytes_ * tally_.blobs /
               std::max<uint64_t>({blobs_read_, tally_.blobs, 1});
  }
  progress_.Show(tally_.blobs, fraction);
  return absl::OkStatus();
}

absl::Status Writer::Handle(const BeginResult& begin) {
  has_rows_ = false;
  FK20_ASSIGN_OR_RETURN(output_, Output::OpenResult(begin.path));
  return absl::OkStatus();
}

absl::Status Writer::Handle(const EndResult& end) {
  if (!end.keep) output_.reset();
  if (!output_) return absl::OkStatus();
  FK20_RETURN_IF_ERROR(CloseList());
  commits_.push_back(std::async(std::launch::async, [output = std::move(output_)]() mutable {
    return std::exchange(output, nullptr)->Commit();
  }));
  return AwaitCommits(kCommitsInFlight);
}

absl::Status Writer::Handle(const Warning& warning) {
  progress_.Clear();
  complaints_.Warn(warning.text);
  return absl::OkStatus();
}

// An outage or a full disk would fail every other file too, so nothing goes past those.
absl::Status Writer::Report(const absl::Status& error) {
  const bool bad_input = absl::IsInvalidArgument(error);
  if (!settings_.keep_going || (!bad_input && !IsFalseClaim(error))) return error;
  had_bad_input_ |= bad_input;
  if (to_folder()) output_.reset();
  if (std::exchange(last_error_, error) != error) {
    ++tally_.errors;
    progress_.Clear();
    complaints_.Report(error.message());
  }
  // Whoever wrote a line gets a line back.
  if (!output_ || !settings_.jsonl) return absl::OkStatus();
  return output_->Write(absl::StrCat("{\"error\": ", formats::QuoteJson(error.message()), "}\n"));
}

absl::Status Writer::Write(const Row& row) {
  if (row.is_binary) FK20_RETURN_IF_ERROR(output_->ExpectBinary());
  if (output_->is_terminal()) progress_.Clear();
  const bool is_first = !std::exchange(has_rows_, true);
  if (in_list()) FK20_RETURN_IF_ERROR(output_->Write(is_first ? "{\"blobs\": [\n" : ",\n"));
  FK20_RETURN_IF_ERROR(output_->Write(row.bytes));
  return settings_.jsonl && !row.bytes.ends_with('\n') ? output_->Write("\n") : absl::OkStatus();
}

absl::Status Writer::CloseList() {
  if (!in_list()) return absl::OkStatus();
  return output_->Write(has_rows_ ? "\n]}\n" : "{\"blobs\": []}\n");
}

absl::Status Writer::AwaitCommits(size_t most_left) {
  absl::Status status;
  for (; commits_.size() > most_left; commits_.pop_front()) status.Update(commits_.front().get());
  return status;
}

absl::Status Writer::Finish(const std::function<std::string(const Tally&)>& summarise) {
  progress_.Clear();
  complaints_.EndRun();
  const absl::Status committed = AwaitCommits(0);
  if (!fatal_.ok()) {
    // What has gone to a pipe stays, so it had better be JSON.
    if (output_ && has_rows_) CloseList().IgnoreError();
    return fatal_;
  }
  FK20_RETURN_IF_ERROR(committed);
  tally_.elapsed = absl::Now() - start_;
  if (to_folder()) {
    if (summarise) FK20_RETURN_IF_ERROR(Print(summarise(tally_)));
    return Verdict();
  }
  FK20_RETURN_IF_ERROR(CloseList());
  if (summarise && !settings_.json && settings_.emit == Emit::kResults) {
    FK20_RETURN_IF_ERROR(output_->Write(summarise(tally_)));
  }
  FK20_RETURN_IF_ERROR(output_->Commit());
  return Verdict();
}

absl::Status Writer::Verdict() const {
  if (tally_.errors == 0 && tally_.faults == 0) return absl::OkStatus();
  std::string message = first_fault_;
  if (tally_.faults > 1) absl::StrAppend(&message, "; and ", tally_.faults - 1, " more");
  if (tally_.errors > 0) {
    absl::StrAppend(&message, message.empty() ? "" : "; ", "went past ",
                    Counted(tally_.errors, "error"));
  }
  return had_bad_input_ ? absl::InvalidArgumentError(message) : FalseClaim(message);
}

}  // namespace fk20::cli
