// The part of feed.h that reads files.
#include "absl/strings/str_cat.h"
#include "client/cli/input/commitments.h"
#include "client/cli/input/sources.h"
#include "client/cli/job/feed.h"
#include "client/formats/reader.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;

// Among this many, looking for a block that comes after its blobs costs nothing to speak of.
constexpr size_t kFewFiles = 16;

class FilePass {
 public:
  FilePass(std::span<const File> files, CommitmentLists& lists, Feed& feed)
      : files_(files), lists_(lists), feed_(feed) {}

  void Read() {
    const auto on_pause = [&](bool after_line) {
      if (after_line || settings_.format == formats::Format::kRaw) batcher_.Flush();
    };
    absl::Status status = ForEachSource(
        files_, {.on_file = std::bind_front(&FilePass::ReadFile, this),
                 .on_error = std::bind_front(&FilePass::Report, this),
                 .on_warning = std::bind_front(&Feed::Warn, &feed_),
                 .hooks = {.on_read = [&](size_t bytes) { feed_.writer.CountRead(bytes, 0); },
                           .on_pause = on_pause,
                           .stop = feed_.stop},
                 .exclude = settings_.exclude});
    if (status.ok()) status = pool_.TakeAll(std::bind_front(&FilePass::AddLateBlock, this));
    // A list may be for columns whose result was skipped.
    if (status.ok() && results_.skipped() == 0) Report(lists_.ExpectAllUsed()).IgnoreError();
  }

 private:
  absl::Status Report(absl::Status error) {
    if (feed_.Proceed().ok() && feed_.EndsJob(error) && !results_.enabled()) {
      TakeReadyBlocks().IgnoreError();
    }
    return feed_.Report(std::move(error));
  }

  absl::Status ReadFile(const InputFile& file, formats::Input& input) {
    FK20_RETURN_IF_ERROR(feed_.Proceed());
    if (results_.enabled()) {
      if (!results_.Claim(file.relative_path)) {
        return Report(BadInput("%s: its result would replace that of another file", file.name));
      }
      if (results_.Skip(file.relative_path)) return absl::OkStatus();
      batcher_.Add(BeginResult{results_.Of(file.relative_path)});
    }
    file_ = &file;
    blobs_ = expected_blobs_ = 0;
    has_commitments_ = false;
    if (results_.enabled()) transactions_ = 0;
    absl::Status status = formats::ReadBlobs(file.name, input, Options());
    if (status.ok()) status = CheckCommitmentCount();
    batcher_.EndBlock(/*whole=*/status.ok());
    FK20_RETURN_IF_ERROR(Report(status));
    if (!results_.enabled()) return absl::OkStatus();

    // A file that needs others has no result of its own, so that a resumed run reads it again.
    FK20_ASSIGN_OR_RETURN(const bool whole,
                          pool_.TakeRecent(std::bind_front(&FilePass::AddBlock, this)));
    batcher_.Add(EndResult{.keep = blobs_ > 0 || (whole && !has_commitments_)});
    return absl::OkStatus();
  }

  formats::ReadOptions Options() {
    const auto on_item = [this](formats::Item item) {
      FK20_RETURN_IF_ERROR(feed_.Proceed());
      return std::visit([this](auto& which) { return Add(std::move(which)); }, item);
    };
    formats::ReadOptions options{
        .format = settings_.format,
        .with_claims = work_.with_claims,
        .on_warning =
            [this](std::string_view text) { feed_.Warn(absl::StrCat(file_->name, ": ", text)); },
        .on_item = on_item,
        .on_document_end = std::bind_front(&FilePass::EndDocument, this),
        .allow_empty_block = file_->is_one_of_many || results_.enabled(),
        .requested_cells = settings_.cell_mask,
        .allow_lone_hashes = true};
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
    return pool_.TakeRecent(std::bind_front(&FilePass::AddBlock, this)).status();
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
    FK20_RETURN_IF_ERROR(GiveClaim(entry));
    feed_.Add(std::move(entry));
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
    feed_.writer.CountRead(0, blobs);
    batcher_.Add(
        blobs, [&work = work_, file = file_->name, transaction = std::move(transaction)]() mutable {
          return work.transaction(file, std::move(transaction));
        });
    return absl::OkStatus();
  }

  // With --commitments every blob must be listed. A list in another file is for the blobs of its
  // slot, and for those that have no commitment and no hash of their own.
  absl::Status GiveClaim(Entry& entry) {
    const formats::Record& record = entry.record();
    const bool is_demanded = !settings_.commitments.empty();
    const bool is_bare = record.commitment.empty() && record.versioned_hash.empty();
    if (!work_.with_claims || !(is_demanded || is_bare || entry.draft.block.slot)) {
      return absl::OkStatus();
    }
    const bool has_proofs = !record.blob_proof.empty() || !record.cell_proofs.empty() ||
                            !entry.draft.cell_proof_digits.empty();
    const bool needs_list = is_bare && !has_proofs && work_.column_need == ColumnNeed::kCommitments;
    const bool is_worth_a_look = needs_list || (files_.size() > 1 && files_.size() <= kFewFiles);
    if (!is_demanded && is_worth_a_look && file_->is_one_of_many &&
        !std::exchange(has_looked_, true)) {
      unread_ = lists_.LookAhead(files_, settings_.exclude);
    }
    const formats::Commitments* list = lists_.UseFor(entry);
    if (!list && needs_list && !unread_.ok()) {
      feed_.Warn(absl::StrCat("a file that may hold the blobs' commitments cannot be read: ",
                              std::exchange(unread_, {}).message()));
    }
    if (!list && !is_demanded) return absl::OkStatus();
    if (!list || !ClaimFromList(*list, entry)) {
      return entry.Blame(BadInput("%s has none for it", ListName()));
    }
    // A file may hold some of a block's sidecars.
    expected_blobs_ = entry.draft.position && list->hashes.empty() ? 0 : list->size();
    return absl::OkStatus();
  }

  absl::Status CheckCommitmentCount() const {
    if (blobs_ == 0 || blobs_ >= expected_blobs_) return absl::OkStatus();
    return BadInput("%s: it holds %d blobs, but %s has %d", file_->name, blobs_, ListName(),
                    expected_blobs_);
  }

  std::string_view ListName() const {
    return settings_.commitments.empty() ? "the list of its block's commitments" : "--commitments";
  }

  absl::Status TakeReadyBlocks() {
    return pool_.TakeReady(std::bind_front(&FilePass::AddBlock, this));
  }

  absl::Status AddBlock(const std::string&, absl::StatusOr<ColumnBlock> block) {
    return feed_.Add(std::move(block));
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

  const std::span<const File> files_;
  CommitmentLists& lists_;
  Feed& feed_;
  const Settings& settings_ = feed_.settings;
  const Work& work_ = feed_.work;
  ResultPaths& results_ = feed_.results;
  Batcher& batcher_ = feed_.batcher;
  ColumnPool pool_{work_.column_need, lists_};
  bool has_looked_ = false;
  absl::Status unread_;      // From that look, until it has been told.
  size_t transactions_ = 0;  // In the current output.

  // Of the current file.
  const InputFile* file_ = nullptr;
  size_t blobs_ = 0;
  size_t expected_blobs_ = 0;
  bool has_commitments_ = false;
};

}  // namespace

void ReadFiles(std::span<const File> files, CommitmentLists& lists, Feed& feed) {
  FilePass(files, lists, feed).Read();
}

}  // namespace fk20::cli
