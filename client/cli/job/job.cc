#include "client/cli/job/job.h"

#include "absl/strings/str_cat.h"
#include "client/cli/input/commitments.h"
#include "client/cli/input/sources.h"
#include "client/cli/job/feed.h"
#include "kernels/status_macros.h"

namespace fk20::cli {

absl::StatusOr<std::vector<File>> FindInputs(const Settings& settings) {
  std::vector<File> files = ListFiles(settings.files, settings.output_dir);
  std::erase_if(files, [&](const File& file) {
    return IsExcluded(file.relative_path, settings.exclude) ||
           std::ranges::count(settings.exclude, file.path) > 0;
  });
  if (files.empty()) return formats::BadInput("--exclude leaves no file to read");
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
  if (settings.beacon.empty()) {
    FK20_ASSIGN_OR_RETURN(job->files_, FindInputs(settings));
  } else {
    FK20_ASSIGN_OR_RETURN(job->beacon_, Beacon::Open(settings));
  }
  FK20_ASSIGN_OR_RETURN(
      job->writer_,
      Writer::Open(settings, job->beacon_ ? job->beacon_->slot_count() : TotalSize(job->files_)));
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
  if (!settings_.commitments.empty())
    FK20_RETURN_IF_ERROR(lists.Load(settings_.commitments, settings_.exclude));
  // A file that is skipped is not even opened. The members of an archive are skipped as they come.
  ResultPaths results(settings_, work);
  std::erase_if(files_, [&](const File& file) {
    const bool skip = file.status.ok() && results.Skip(file.relative_path);
    if (skip) writer_->CountRead(file.size.value_or(0), 0);
    return skip;
  });
  if (Feed feed(settings_, work, *writer_, stop_, results); beacon_) {
    ReadSlots(*beacon_, feed);
  } else {
    ReadFiles(files_, lists, feed);
  }
  return writer_->Finish([&](const Tally& tally) {
    std::string summary = work.summary ? work.summary(tally) : "";
    if (results.skipped() == 0) return summary;
    return absl::StrCat(summary, "Skipped ", results.skipped(), " whose results exist.\n");
  });
}

}  // namespace fk20::cli
