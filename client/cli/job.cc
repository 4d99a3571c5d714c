#include "client/cli/job.h"

#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "client/cli/batcher.h"
#include "client/cli/commitments.h"
#include "client/cli/sources.h"
#include "client/formats/reader.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;

// Where results go with --output_dir, and which are there already.
class ResultPaths {
 public:
  ResultPaths(const Settings& settings, const Work& work) : settings_(settings), work_(work) {}

  bool enabled() const { return !settings_.output_dir.empty(); }
  size_t skipped() const { return skipped_; }

  std::string Of(const std::string& relative_path) const {
    return absl::StrCat(settings_.output_dir, "/", relative_path, Extension());
  }

  bool Skip(const std::string& relative_path) {
    if (!settings_.skip_existing) return false;
    const std::string path = Of(relative_path);
    std::error_code error;
    const bool done = std::filesystem::is_regular_file(path, error) && work_.is_final(path);
    skipped_ += done;
    return done;
  }

  // False if another input has taken the name.
  bool Claim(const std::string& relative_path) { return claimed_.insert(relative_path).second; }

 private:
  std::string_view Extension() const {
    if (work_.transaction) return settings_.binary ? ".rlp" : ".hex";
    if (settings_.emit == Emit::kBlobs) return ".blobs";
    if (settings_.emit == Emit::kColumns) return ".columns";
    return settings_.jsonl ? ".jsonl" : ".json";
  }

  const Settings& settings_;
  const Work& work_;
  std::set<std::string> claimed_;
  size_t skipped_ = 0;
};

// The reading thread's side of a job. Errors go to the writer in their turn, so its methods fail
// only to stop the reading.
class Pass {
 public:
  Pass(const Settings& settings, const Work& work, Writer& writer, std::stop_source stop,
       ResultPaths& results, CommitmentLists& lists)
      : settings_(settings),
        work_(work),
        writer_(writer),
        stop_(stop.get_token()),
        results_(results),
        lists_(lists),
        pool_(work.column_need, lists),
        batcher_(settings, work, writer, stop) {}

  void Read(std::span<const File> files) {
    const auto on_pause = [&](bool after_line) {
      if (after_line || settings_.format == formats::Format::kRaw) batcher_.Flush();
    };
    absl::Status status = ForEachSource(
        files, {.on_file = std::bind_front(&Pass::ReadFile, this),
                .on_error = std::bind_front(&Pass::Report, this),
                .on_warning = [&](std::string text) { batcher_.Add(Warning{std::move(text)}); },
                .hooks = {.on_read = [&](size_t bytes) { writer_.CountRead(bytes, 0); },
                          .on_pause = on_pause,
                          .stop = stop_}});
    if (status.ok()) status = pool_.TakeAll(std::bind_front(&Pass::AddLateBlock, this));
    // A list may be for columns whose result was skipped.
    if (status.ok() && results_.skipped() == 0) Report(lists_.ExpectAllUsed()).IgnoreError();
  }

 private:
  absl::Status Proceed() const {
    return stop_.stop_requested() || failed_ ? absl::CancelledError() : absl::OkStatus();
  }

  absl::Status Report(absl::Status error) {
    if (error.ok() || !Proceed().ok()) return Proceed();
    const bool ends_job = !settings_.keep_going || !absl::IsInvalidArgument(error);
    if (ends_job && !results_.enabled()) TakeReadyBlocks().IgnoreError();
    batcher_.Add(Event(absl::StatusOr<Row>(std::move(error))));
    failed_ = ends_job;
    return Proceed();
  }

  absl::Status ReadFile(const InputFile& file, formats::Input& input) {
    FK20_RETURN_IF_ERROR(Proceed());
    if (results_.enabled()) {
      if (!results_.Claim(file.relative_path)) {
        return Report(BadInput("%s: its result would replace that of another file", file.name));
      }
      if (results_.Skip(file.relative_path)) return absl::OkStatus();
      batcher_.Add(BeginResult{results_.Of(file.relative_path)});
    }
    file_ = &file;
    blobs_ = 0;
    has_commitments_ = false;
    if (results_.enabled()) transactions_ = 0;
    absl::Status status = formats::ReadBlobs(file.name, input, Options());
    if (status.ok()) status = CheckCommitmentCount();
    batcher_.EndBlock(/*whole=*/status.ok());
    FK20_RETURN_IF_ERROR(Report(status));
    if (!results_.enabled()) return absl::OkStatus();

    // A file that needs others has no result of its own, so that a resumed run reads it again.
    FK20_ASSIGN_OR_RETURN(const bool whole,
                          pool_.TakeRecent(std::bind_front(&Pass::AddBlock, this)));
    batcher_.Add(EndResult{.keep = blobs_ > 0 || (whole && !has_commitments_)});
    return absl::OkStatus();
  }

  formats::ReadOptions Options() {
    const auto on_item = [this](formats::Item item) {
      FK20_RETURN_IF_ERROR(Proceed());
      return std::visit([this](auto& which) { return Add(std::move(which)); }, item);
    };
    formats::ReadOptions options{.format = settings_.format,
                                 .with_claims = work_.with_claims,
                                 .on_warning =
                                     [this](std::string_view text) {
                                       batcher_.Add(Warning{absl::StrCat(file_->name, ": ", text)});
                                     },
                                 .on_item = on_item,
                                 .on_document_end = std::bind_front(&Pass::EndDocument, this),
                                 .allow_empty_block = file_->is_one_of_many || results_.enabled(),
                                 .requested_cells = settings_.cell_mask};
    if (work_.transaction) options.on_transaction = on_item;
    if (settings_.keep_going) {
      options.on_bad_line = [this](absl::Status error) {
        batcher_.EndBlock(/*whole=*/false);
        return Report(std::move(error));
      };
    }
    return options;
  }

  // Whoever writes to a pipe may be waiting for the answer to each document.
  absl::Status EndDocument() {
    batcher_.EndBlock();
    if (!file_->is_pipe || results_.enabled()) return absl::OkStatus();
    return pool_.TakeRecent(std::bind_front(&Pass::AddBlock, this)).status();
  }

  absl::Status Add(formats::Draft draft) {
    if (work_.transaction) {
      return BadInput("%s: it holds blobs that are not in a transaction", file_->name);
    }
    if (batcher_.block_size() == formats::kMaxBlobsPerBundle) {
      return BadInput("%s: a block may have at most %d blobs", file_->name,
                      formats::kMaxBlobsPerBundle);
    }
    Entry entry{.file = file_->name, .index = blobs_++, .draft = std::move(draft)};
    if (!settings_.commitments.empty()) FK20_RETURN_IF_ERROR(GiveCommitment(entry));
    writer_.CountRead(0, 1);
    batcher_.Add(std::move(entry));
    return absl::OkStatus();
  }

  absl::Status Add(formats::Column column) {
    if (!work_.columns) {
      return BadInput("%s: it holds data columns, which are only some cells; use fk20 recover",
                      file_->name);
    }
    if (!results_.enabled() && pool_.ShouldDrainFor(column))
      FK20_RETURN_IF_ERROR(TakeReadyBlocks());
    return pool_.Add(*file_, std::move(column));
  }

  absl::Status Add(formats::Commitments list) {
    has_commitments_ = true;
    return lists_.Add(file_->name, std::move(list));
  }

  absl::Status Add(formats::Transaction transaction) {
    if (transactions_++ > 0 && settings_.binary) {
      return BadInput("%s: --binary takes just one transaction", file_->name);
    }
    const size_t blobs = transaction.bundle.blobs.size();
    if (blobs > formats::kMaxBlobsPerTransaction) {
      batcher_.Add(Warning{absl::StrFormat(
          "%s: the transaction has %d blobs, and since Fulu nodes take at most %d in one",
          file_->name, blobs, formats::kMaxBlobsPerTransaction)});
    }
    writer_.CountRead(0, blobs);
    batcher_.Add(
        blobs, [&work = work_, file = file_->name, transaction = std::move(transaction)]() mutable {
          return work.transaction(file, std::move(transaction));
        });
    return absl::OkStatus();
  }

  // A sidecar says which of its block's blobs it is. Any other file must hold them all, in order.
  absl::Status GiveCommitment(Entry& entry) {
    const std::string* packed = lists_.Use(entry.draft.block.slot);
    const uint64_t position = entry.draft.position.value_or(entry.index);
    if (!packed || position >= packed->size() / kBytesPerPoint) {
      return entry.Blame(BadInput("--commitments has none for it"));
    }
    entry.draft.record.ClaimCommitment(packed->substr(position * kBytesPerPoint, kBytesPerPoint));
    expected_blobs_ = entry.draft.position ? 0 : packed->size() / kBytesPerPoint;
    return absl::OkStatus();
  }

  absl::Status CheckCommitmentCount() const {
    if (blobs_ == 0 || blobs_ >= expected_blobs_) return absl::OkStatus();
    return BadInput("%s: it holds %d blobs, but --commitments has %d", file_->name, blobs_,
                    expected_blobs_);
  }

  absl::Status TakeReadyBlocks() { return pool_.TakeReady(std::bind_front(&Pass::AddBlock, this)); }

  absl::Status AddBlock(const std::string&, absl::StatusOr<ColumnBlock> block) {
    const size_t blobs = block.ok() ? block->columns[0].blobs() : 0;
    writer_.CountRead(0, blobs);
    batcher_.Add(blobs, [&work = work_, block = std::move(block)]() -> absl::StatusOr<Rows> {
      FK20_RETURN_IF_ERROR(block.status());
      return work.columns(*block);
    });
    return Proceed();
  }

  // One that waited for the end of the input has a result under its own name.
  absl::Status AddLateBlock(const std::string& result_path, absl::StatusOr<ColumnBlock> block) {
    if (!results_.enabled()) return AddBlock(result_path, std::move(block));
    if (results_.Skip(result_path)) return absl::OkStatus();
    batcher_.Add(BeginResult{results_.Of(result_path)});
    FK20_RETURN_IF_ERROR(AddBlock(result_path, std::move(block)));
    batcher_.Add(EndResult{});
    return absl::OkStatus();
  }

  const Settings& settings_;
  const Work& work_;
  Writer& writer_;
  const std::stop_token stop_;
  ResultPaths& results_;
  CommitmentLists& lists_;
  ColumnPool pool_;
  bool failed_ = false;
  size_t transactions_ = 0;  // In the current output.

  // Of the current file.
  const InputFile* file_ = nullptr;
  size_t blobs_ = 0;
  size_t expected_blobs_ = 0;
  bool has_commitments_ = false;

  Batcher batcher_;
};

}  // namespace

absl::StatusOr<std::vector<File>> FindInputs(const Settings& settings) {
  std::vector<File> files = ListFiles(settings.files, settings.output_dir);
  for (const File& file : files) {
    if (!file.in_folder && !settings.keep_going) FK20_RETURN_IF_ERROR(file.status);
  }
  return files;
}

std::optional<uint64_t> TotalSize(std::span<const File> files) {
  uint64_t total = 0;
  for (const File& file : files) {
    if (!file.size && file.status.ok()) return std::nullopt;
    total += file.size.value_or(0);
  }
  return total;
}

absl::StatusOr<std::unique_ptr<Job>> Job::Start(const Settings& settings) {
  std::unique_ptr<Job> job(new Job(settings));
  FK20_ASSIGN_OR_RETURN(job->files_, FindInputs(settings));
  FK20_ASSIGN_OR_RETURN(job->writer_, Writer::Open(settings, TotalSize(job->files_)));
  FK20_ASSIGN_OR_RETURN(job->clients_, Clients::Create(settings));
  return job;
}

client::CallOptions Job::call_options() const {
  client::CallOptions options = settings_.call;
  options.stop = stop_.get_token();
  return options;
}

std::function<std::string(const Tally&)> Job::Summary(std::string verb) {
  return [this, verb = std::move(verb)](const Tally& tally) {
    return absl::StrCat(verb, " ", tally.ToString(), clients_->Origins(), ".\n");
  };
}

absl::Status Job::Run(const Work& work) {
  CommitmentLists lists;
  if (!settings_.commitments.empty()) FK20_RETURN_IF_ERROR(lists.Load(settings_.commitments));
  // A file that is skipped is not even opened. The members of an archive are skipped as they come.
  ResultPaths results(settings_, work);
  std::erase_if(files_, [&](const File& file) {
    const bool skip = file.status.ok() && results.Skip(file.relative_path);
    if (skip) writer_->CountRead(file.size.value_or(0), 0);
    return skip;
  });
  Pass(settings_, work, *writer_, stop_, results, lists).Read(files_);
  return writer_->Finish([&](const Tally& tally) {
    std::string summary = work.summary ? work.summary(tally) : "";
    if (results.skipped() == 0) return summary;
    return absl::StrCat(summary, "Skipped ", results.skipped(), " whose results exist.\n");
  });
}

}  // namespace fk20::cli
