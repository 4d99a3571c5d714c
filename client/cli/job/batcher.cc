#include "client/cli/job/batcher.h"

#include <algorithm>
#include <thread>

#include "client/errors.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

constexpr size_t kBlobsPerBatch = 32;
constexpr size_t kEventsPerBatch = 256;
// The least that a task counts for, which bounds the threads.
constexpr size_t kLightestTask = 8;

// A GPU needs some 300 blobs on their way to stay busy, and a core for each batch to feed it.
size_t BlobsInFlight(const Settings& settings) {
  const size_t cores = settings.local ? 0 : std::thread::hardware_concurrency();
  return std::clamp<size_t>(cores, 4, 12) * kBlobsPerBatch;
}

absl::Status Prepare(const Work& work, Entry& entry) {
  absl::Status status = entry.draft.Finish();
  if (!status.ok() && !entry.draft.json_path.empty()) {
    return formats::BadInput("%s: %sblob %d: %s", entry.file, entry.draft.json_path, entry.index,
                             status.message());
  }
  if (status.ok() && work.check) status = work.check(entry);
  return status.ok() ? status : entry.Blame(status);
}

// The library names a blob by its place in the call.
absl::Status NameBlob(const absl::Status& status, std::span<const Entry> entries) {
  const std::optional<client::BlobError> error = client::ParseBlobError(status);
  if (!error || error->index >= entries.size()) return status;
  return entries[error->index].Blame(absl::InvalidArgumentError(error->cause));
}

// Puts each entry's row, or its error, in its place.
void RunBatch(const Work& work, std::vector<Entry> entries, std::span<const size_t> places,
              std::vector<Event>& events) {
  std::vector<Entry> good;
  std::vector<size_t> good_places;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (absl::Status status = Prepare(work, entries[i]); !status.ok()) {
      events[places[i]] = absl::StatusOr<Row>(status);
      continue;
    }
    good.push_back(std::move(entries[i]));
    good_places.push_back(places[i]);
  }
  if (good.empty()) return;
  absl::StatusOr<Rows> rows = work.batch(good);
  if (!rows.ok()) rows = Rows(good.size(), NameBlob(rows.status(), good));
  for (size_t i = 0; i < good.size(); ++i) events[good_places[i]] = std::move((*rows)[i]);
}

absl::StatusOr<Rows> RunBlock(const Work& work, std::vector<Entry> entries) {
  for (Entry& entry : entries) FK20_RETURN_IF_ERROR(Prepare(work, entry));
  absl::StatusOr<Rows> rows = work.block(entries);
  return rows.ok() ? std::move(rows) : NameBlob(rows.status(), entries);
}

}  // namespace

Batcher::Batcher(const Settings& settings, const Work& work, Writer& writer, std::stop_source stop)
    : work_(work),
      pipeline_(BlobsInFlight(settings), [&writer, stop](std::vector<Event> events) mutable {
        for (Event& event : events) {
          if (!writer.Take(std::move(event)).ok()) stop.request_stop();
        }
      }) {}

void Batcher::Add(Event event) {
  events_.push_back(std::move(event));
  if (events_.size() >= kEventsPerBatch) Flush();
}

void Batcher::Add(Entry entry) {
  if (work_.block) {
    if (!block_.empty() && block_.back().draft.block != entry.draft.block) EndBlock();
    block_.push_back(std::move(entry));
    return;
  }
  if (!entries_.empty() && entries_[0].record().cell_size != entry.record().cell_size) Flush();
  places_.push_back(events_.size());
  events_.emplace_back(Warning{});
  entries_.push_back(std::move(entry));
  if (entries_.size() == kBlobsPerBatch) Flush();
}

void Batcher::Add(size_t blobs, absl::AnyInvocable<absl::StatusOr<Rows>()> task) {
  if (!entries_.empty()) Flush();
  pipeline_.Add(std::max(blobs, kLightestTask),
                [events = std::exchange(events_, {}), task = std::move(task)]() mutable {
                  absl::StatusOr<Rows> rows = std::exchange(task, nullptr)();
                  if (!rows.ok()) rows = Rows(1, rows.status());
                  std::ranges::move(*rows, std::back_inserter(events));
                  return std::move(events);
                });
}

void Batcher::EndBlock(bool whole) {
  std::vector<Entry> block = std::exchange(block_, {});
  const size_t blobs = block.size();
  if (blobs == 0 || !whole) return;
  Add(blobs, [&work = work_, block = std::move(block)]() mutable {
    return RunBlock(work, std::move(block));
  });
}

void Batcher::Flush() {
  if (events_.empty()) return;
  const size_t weight = std::max(entries_.size(), kLightestTask);
  pipeline_.Add(weight, [&work = work_, events = std::exchange(events_, {}),
                         places = std::exchange(places_, {}),
                         entries = std::exchange(entries_, {})]() mutable {
    RunBatch(work, std::move(entries), places, events);
    return std::move(events);
  });
}

}  // namespace fk20::cli
