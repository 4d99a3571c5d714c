#include "client/cli/beacon/beacon.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "client/cli/beacon/true_columns.h"
#include "client/cli/input/files.h"
#include "client/cli/output/false_claim.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;
using formats::Commitments;

constexpr absl::Duration kRest = absl::Minutes(1);

// Of a node as a whole, as opposed to one of its replies.
bool IsOutOfService(const absl::Status& status) {
  return !status.ok() && !absl::IsNotFound(status) && !absl::IsInvalidArgument(status);
}

// Of two nodes' failures, keeps the one that says least about the slot.
void KeepWorse(absl::Status& kept, const absl::Status& status) {
  const auto rank = [](const absl::Status& each) {
    return each.ok() ? 0 : absl::IsNotFound(each) ? 1 : IsOutOfService(each) ? 3 : 2;
  };
  if (rank(status) > rank(kept)) kept = status;
}

// What is not there is bad input, as a missing file is.
absl::Status Explained(std::string_view context, const absl::Status& status) {
  const std::string message = absl::StrCat(context, ": ", status.message());
  if (IsFalseClaim(status)) return FalseClaim(message);
  return {absl::IsNotFound(status) ? absl::StatusCode::kInvalidArgument : status.code(), message};
}

absl::StatusOr<HttpOptions> ReadHttpOptions(const Settings& settings) {
  HttpOptions options{.stall = settings.beacon_stall};
  if (!settings.beacon_ca.empty()) {
    FK20_ASSIGN_OR_RETURN(options.authorities, ReadSmallFile(settings.beacon_ca));
  }
  for (const std::string& given : settings.beacon_header) {
    std::vector<std::string> lines = {given};
    if (given.starts_with('@')) {
      FK20_ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(given.substr(1)));
      lines = absl::StrSplit(absl::StripPrefix(text, "\xef\xbb\xbf"), '\n', absl::SkipWhitespace());
    }
    for (std::string& line : lines) {
      absl::StripAsciiWhitespace(&line);
      const size_t colon = line.find_first_of(": ");
      if (colon == 0 || colon >= line.size() - 1 || line[colon] != ':' ||
          std::ranges::any_of(line, absl::ascii_iscntrl)) {
        return BadInput("--beacon_header: expected NAME: VALUE on one line, or @FILE");
      }
      options.headers.push_back(std::move(line));
    }
  }
  return options;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Beacon>> Beacon::Open(const Settings& settings) {
  FK20_ASSIGN_OR_RETURN(const HttpOptions options, ReadHttpOptions(settings));
  std::unique_ptr<Beacon> beacon(new Beacon());
  for (const std::string& url : settings.beacon) {
    auto http = Http::Create(url, options);
    if (!http.ok()) {
      return Explained(absl::StrCat("--beacon: node ", beacon->sources_.size() + 1), http.status());
    }
    beacon->sources_.push_back({std::make_unique<Node>(*std::move(http), settings.call.timeout,
                                                       beacon->stop_.get_token())});
  }
  FK20_RETURN_IF_ERROR(beacon->FindHeads());
  FK20_RETURN_IF_ERROR(beacon->FindRange(settings.slots));
  return beacon;
}

Slot Beacon::Fetch(uint64_t number, const ColumnJudge& judge) {
  Slot slot{.number = number};
  const absl::Status status = Fill(slot, judge);
  if (!status.ok()) slot.status = Explained(absl::StrCat("slot ", number), status);
  return slot;
}

absl::Status Beacon::Ask(Source& source, Slot& slot,
                         absl::FunctionRef<absl::Status(Node&)> request) {
  if (const std::lock_guard lock(mutex_); absl::Now() < source.retry_at) return source.outage;
  absl::Status status = request(*source.node);
  if (!IsOutOfService(status) || stopped() || sources_.size() == 1) return status;
  const std::lock_guard lock(mutex_);
  if (absl::Now() >= source.retry_at) {
    slot.warnings.push_back(absl::StrCat(status.message(), "; it is left alone for a minute"));
  }
  source.outage = status;
  source.retry_at = absl::Now() + kRest;
  return status;
}

absl::Status Beacon::FindHeads() {
  absl::Status failure;
  bool has_answered = false;
  for (Source& source : sources_) {
    const absl::Status status = Ask(source, opening_, [&](Node& node) -> absl::Status {
      FK20_ASSIGN_OR_RETURN(const Commitments block, node.Block("head"));
      source.head = block.slot;
      return absl::OkStatus();
    });
    head_ = std::max(head_, source.head);
    has_answered |= status.ok() || absl::IsNotFound(status);
    KeepWorse(failure, status);
  }
  return has_answered ? absl::OkStatus() : Explained("cannot get the head block", failure);
}

absl::Status Beacon::FindRange(const SlotRange& slots) {
  for (const auto& [id, end] : {std::pair(slots.first, &first_), {slots.last, &last_}}) {
    if (absl::SimpleAtoi(id, end)) continue;
    const absl::StatusOr<Commitments> block =
        id == "head" && head_ ? Commitments{.slot = head_} : FindBlock(id, opening_);
    if (!block.ok())
      return Explained(absl::StrCat("cannot get the ", id, " block"), block.status());
    *end = *block->slot;
  }
  if (head_ && first_ > *head_) {
    return BadInput("slot %d is past the head, which is at %d", first_, *head_);
  }
  if (first_ > last_) return BadInput("--slots: %d is after %d", first_, last_);
  if (head_ && last_ > *head_) {
    last_ = *head_;
    opening_.warnings.push_back(absl::StrCat("the slots end at the head, which is at ", last_));
  }
  return absl::OkStatus();
}

// Only a node that has got that far can say that a slot has no block.
absl::StatusOr<Commitments> Beacon::FindBlock(const std::string& id, Slot& slot) {
  absl::Status failure, absence;
  for (Source& source : sources_) {
    Commitments block;
    const absl::Status status = Ask(source, slot, [&](Node& node) -> absl::Status {
      FK20_ASSIGN_OR_RETURN(block, node.Block(id));
      if (!absl::ascii_isdigit(id[0]) || block.slot == slot.number) return absl::OkStatus();
      return BadInput("%s: it gave the block of slot %d", node.name(), *block.slot);
    });
    if (status.ok()) return block;
    if (absl::IsNotFound(status) && source.head >= slot.number) absence = status;
    KeepWorse(failure, status);
  }
  return absence.ok() || absl::IsInvalidArgument(failure) ? failure : absence;
}

absl::Status Beacon::FindBlobs(const Commitments& block, Slot& slot) {
  absl::Status failure;
  for (Source& source : sources_) {
    const absl::Status status = Ask(source, slot, [&](Node& node) -> absl::Status {
      FK20_ASSIGN_OR_RETURN(std::vector<formats::Draft> drafts, node.Blobs(block));
      for (formats::Draft& draft : drafts) {
        const size_t index = slot.blobs.size();
        draft.form = formats::Form::kJson;
        draft.block.slot = slot.number;
        slot.blobs.push_back({node.name(), index, slot.number, std::move(draft)});
        slot.blobs.back().Claim(block, index);
      }
      return absl::OkStatus();
    });
    if (status.ok()) return status;
    KeepWorse(failure, status);
  }
  return Explained("its block's blobs are not served", failure);
}

absl::Status Beacon::GatherColumns(const Commitments& block, const ColumnJudge& judge, Slot& slot) {
  TrueColumns gathered(block, judge);
  absl::Status outage;
  for (Source& source : sources_) {
    std::vector<formats::Column> columns;
    const absl::Status status =
        Ask(source, slot, [&](Node& node) { return node.Columns(block, columns); });
    if (IsOutOfService(status)) outage.Update(status);
    if (absl::IsInvalidArgument(status)) {
      slot.warnings.push_back(absl::StrCat("slot ", slot.number, ": ", status.message()));
    }
    FK20_RETURN_IF_ERROR(gathered.Add(source.node->name(), std::move(columns), slot.warnings));
    if (gathered.Shortfall().ok()) {
      slot.columns = std::move(gathered).Take();
      return absl::OkStatus();
    }
  }
  // Before Fulu there are no columns, and later a node may keep blobs without serving those.
  absl::Status blobs = outage.ok() || sources_.size() > 1 ? FindBlobs(block, slot) : outage;
  if (blobs.ok()) return blobs;
  if (IsOutOfService(blobs)) outage.Update(blobs);
  return outage.ok() ? gathered.Shortfall() : Explained(gathered.Shortfall().message(), outage);
}

absl::Status Beacon::Fill(Slot& slot, const ColumnJudge& judge) {
  const absl::StatusOr<Commitments> block = FindBlock(absl::StrCat(slot.number), slot);
  if (absl::IsNotFound(block.status())) {
    // Under a wrong URL nothing is found, and that must not pass for missed slots.
    return head_ ? absl::OkStatus()
                 : Explained("no block is there, nor at the head", block.status());
  }
  FK20_RETURN_IF_ERROR(block.status());
  slot.has_block = true;
  if (block->size() == 0) return absl::OkStatus();
  return judge ? GatherColumns(*block, judge, slot) : FindBlobs(*block, slot);
}

}  // namespace fk20::cli
