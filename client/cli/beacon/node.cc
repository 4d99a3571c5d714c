#include "client/cli/beacon/node.h"

#include <algorithm>
#include <condition_variable>
#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/formats/block.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

using formats::BadInput;
using formats::Commitments;
using formats::Draft;
using formats::Format;

constexpr std::string_view kBlocks = "/eth/v2/beacon/blocks/";
constexpr std::string_view kBlobs = "/eth/v1/beacon/blobs/";
constexpr std::string_view kBlobSidecars = "/eth/v1/beacon/blob_sidecars/";  // Until Fulu.
constexpr std::string_view kColumnSidecars = "/eth/v1/debug/beacon/data_column_sidecars/";
constexpr std::string_view kJson = "application/json";
constexpr std::string_view kSszOrJson = "application/octet-stream;q=1.0,application/json;q=0.9";

// A node that asks for patience gets it until the timeout. One that fails gets this many tries.
constexpr int kAttempts = 5;
constexpr absl::Duration kFirstPause = absl::Milliseconds(200), kLongestPause = absl::Seconds(10);
constexpr long kOk = 200, kNotAcceptable = 406, kTooManyRequests = 429;
constexpr size_t kMaxMessageBytes = 200;

// Of a sidecar, beside its blob or its cells and points.
constexpr size_t kSidecarBytes = 1024;
// Room for hex, with names and white space.
size_t MostBytes(size_t ssz_bytes) { return 3 * ssz_bytes + (1 << 20); }

bool IsJson(const HttpReply& reply) {
  return !absl::StrContainsIgnoreCase(reply.content_type, "octet-stream");
}

absl::StatusCode CodeOf(long status) {
  if (status == 401 || status == 403 || status == 407) return absl::StatusCode::kPermissionDenied;
  if (status == kTooManyRequests) return absl::StatusCode::kResourceExhausted;
  if (status == 408 || (status >= 500 && status != 501)) return absl::StatusCode::kUnavailable;
  // Nodes say "bad request" of blobs that they have too few columns for, and of paths they lack.
  return status >= 400 ? absl::StatusCode::kNotFound : absl::StatusCode::kFailedPrecondition;
}

// Sidecars may come in any order.
absl::Status PutInOrder(std::vector<Draft>& blobs, size_t expected) {
  std::ranges::stable_sort(blobs, {}, &Draft::position);
  for (size_t i = 0; i < blobs.size(); ++i) {
    if (blobs.size() == expected && blobs[i].position.value_or(i) != i) {
      return BadInput("its sidecars are not those numbered from 0 to %d", expected - 1);
    }
  }
  if (blobs.size() == expected) return absl::OkStatus();
  const std::string counts = absl::StrCat("it gave ", blobs.size(), " of ", expected, " blobs");
  return blobs.empty() ? absl::NotFoundError(counts) : absl::InvalidArgumentError(counts);
}

}  // namespace

absl::StatusOr<Commitments> Node::Block(const std::string& id) {
  const std::string path = absl::StrCat(kBlocks, id);
  FK20_ASSIGN_OR_RETURN(HttpReply reply, Get(path, formats::kMaxBlockBytes));
  if (!IsJson(reply)) {
    // JSON names its parts, so it also serves for a fork whose SSZ is not known here.
    absl::StatusOr<Commitments> block = formats::ReadSszBlock(reply.body);
    if (block.ok()) return block;
    absl::StatusOr<HttpReply> again = Get(path, formats::kMaxBlockBytes, /*only_json=*/true);
    if (!again.ok() && !absl::IsNotFound(again.status())) return again.status();
    if (!again.ok() || !IsJson(*again)) return Named(block.status());
    reply = *std::move(again);
  }
  absl::StatusOr<Commitments> block = formats::ReadJsonBlock(reply.body);
  return block.ok() ? std::move(block) : Named(block.status());
}

absl::StatusOr<std::vector<Draft>> Node::Blobs(const Commitments& block) {
  const size_t ssz_bytes = block.size() * (kBytesPerBlob + kSidecarBytes);
  absl::Status first_answer;
  for (const auto& [path, ssz] : {std::pair(kBlobs, Format::kRaw), {kBlobSidecars, Format::kSsz}}) {
    std::vector<Draft> blobs;
    absl::Status status = GetList(path, block, ssz_bytes, ssz, blobs);
    if (status.ok()) status = Named(PutInOrder(blobs, block.size()));
    if (status.ok()) return blobs;
    if (!absl::IsNotFound(status)) return status;
    first_answer.Update(status);
  }
  return first_answer;
}

absl::Status Node::Columns(const Commitments& block, std::vector<formats::Column>& columns) {
  const size_t column_bytes =
      block.size() * (formats::kBytesPerColumnCell + 2 * kBytesPerPoint) + kSidecarBytes;
  return GetList(kColumnSidecars, block, formats::kColumns * column_bytes, Format::kSsz, columns);
}

template <typename Wanted>
absl::Status Node::GetList(std::string_view path, const Commitments& block, size_t ssz_bytes,
                           Format ssz, std::vector<Wanted>& list) {
  FK20_ASSIGN_OR_RETURN(HttpReply reply,
                        Get(absl::StrCat(path, *block.slot), MostBytes(ssz_bytes)));
  if (reply.body.empty()) return absl::OkStatus();
  const auto on_item = [&](formats::Item item) {
    Wanted* wanted = std::get_if<Wanted>(&item);
    if (!wanted) return BadInput("the reply is not what was asked for");
    list.push_back(std::move(*wanted));
    return absl::OkStatus();
  };
  const formats::ReadOptions options{
      .format = IsJson(reply) ? Format::kJson : ssz, .on_item = on_item, .allow_empty_block = true};
  formats::Input input(std::move(reply.body));
  return Named(formats::ReadBlobs("the reply", input, options));
}

absl::StatusOr<HttpReply> Node::Get(const std::string& path, size_t most_bytes, bool only_json) {
  const absl::Time deadline = absl::Now() + timeout_;
  absl::Status failure = absl::ResourceExhaustedError("it has asked to be left alone");
  absl::Duration pause = kFirstPause;
  for (int failures = 0; failures < kAttempts; pause = std::min(2 * pause, kLongestPause)) {
    if (const absl::Status turn = AwaitTurn(deadline); !turn.ok()) {
      return absl::IsCancelled(turn) ? turn : Named(failure);
    }
    absl::StatusOr<HttpReply> reply = http_->Get({.path = path,
                                                  .accept = only_json ? kJson : kSszOrJson,
                                                  .most_bytes = most_bytes,
                                                  .timeout = deadline - absl::Now(),
                                                  .stop = stop_});
    if (reply.ok() && reply->status == kOk) return reply;
    if (reply.ok() && reply->status == kNotAcceptable && !std::exchange(only_json, true)) continue;
    failure = reply.ok() ? Failure(*reply) : reply.status();
    if (!absl::IsUnavailable(failure) && !absl::IsResourceExhausted(failure)) break;
    failures += absl::IsUnavailable(failure);
    if (failures < kAttempts) Pause(reply.ok() ? std::max(pause, reply->retry_after) : pause);
  }
  return Named(failure);
}

absl::Status Node::Failure(const HttpReply& reply) const {
  std::string text = absl::StrCat("HTTP ", reply.status);
  const absl::StatusCode code = CodeOf(reply.status);
  const auto error = nlohmann::json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  if (code == absl::StatusCode::kPermissionDenied) {
    text += ": the credentials were refused; --beacon_header can send a key";
  } else if (reply.status / 100 == 3) {
    text += ": a redirect is not followed, so give the URL that it leads to";
  } else if (error.contains("message") && error["message"].is_string()) {
    const std::string message = http_->Redact(error["message"].get<std::string_view>());
    absl::StrAppend(&text, ": ", formats::Printable(message.substr(0, kMaxMessageBytes)));
  }
  return {code, text};
}

absl::Status Node::Named(const absl::Status& status) const {
  if (status.ok()) return status;
  // A reader's message may quote the reply.
  const std::string cause = absl::IsInvalidArgument(status) ? http_->Redact(status.message())
                                                            : std::string(status.message());
  return {status.code(), absl::StrCat(name(), ": ", cause)};
}

absl::Status Node::AwaitTurn(absl::Time deadline) {
  std::unique_lock lock(mutex_);
  while (paused_until_ > absl::Now() && !stop_.stop_requested()) {
    if (paused_until_ >= deadline) return absl::DeadlineExceededError("");
    std::condition_variable_any().wait_until(lock, stop_, absl::ToChronoTime(paused_until_),
                                             [] { return false; });
  }
  return stop_.stop_requested() ? absl::CancelledError() : absl::OkStatus();
}

void Node::Pause(absl::Duration pause) {
  const std::lock_guard lock(mutex_);
  paused_until_ = std::max(paused_until_, absl::Now() + pause);
}

}  // namespace fk20::cli
