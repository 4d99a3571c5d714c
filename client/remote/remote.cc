#include "client/remote.h"

#include <algorithm>
#include <limits>
#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/errors.h"
#include "client/remote/link.h"
#include "client/remote/spread.h"
#include "client/remote/stream.h"
#include "client/remote/tls_diagnosis.h"
#include "client/remote/wire.h"
#include "grpc_standard/health.pb.h"
#include "kernels/status_macros.h"

namespace fk20::client {
namespace {

// A reply this large is worth streaming: it survives a broken connection, and passes any proxy.
constexpr uint64_t kMaxUnaryReplyBytes = 4 << 20;
constexpr size_t kFramingBytesPerResult = 32;
// Room for a verdict with its reason or an opening, and for what a later release may add to a
// reply.
constexpr size_t kBytesPerAnswer = 256, kSpareReplyBytes = 16 << 10;
// Small enough that the server starts on one job while the next is on its way.
constexpr size_t kBlobsPerJob = 32;

// What release 0.1.0 allows, which does not say so.
constexpr absl::Duration kUnstatedPingInterval = absl::Seconds(5);

absl::Status Check(const RemoteOptions& options) {
  if (options.target.empty()) return absl::InvalidArgumentError("the server's address is empty");
  if (options.max_attempts < 0) return absl::InvalidArgumentError("max_attempts is negative");
  if (options.max_connections < 1) return absl::InvalidArgumentError("max_connections is below 1");
  if (!std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("the token must be printable ASCII, with no spaces");
  }
  const std::string& digest = options.setup_digest;
  if (!digest.empty() &&
      (digest.size() != 64 || !std::ranges::all_of(digest, absl::ascii_isxdigit))) {
    return absl::InvalidArgumentError("the setup digest must be 64 hex digits");
  }
  return options.tls ? CheckTlsOptions(*options.tls) : absl::OkStatus();
}

Limit LimitOf(const CallOptions& options) {
  const absl::Time now = absl::Now();
  return {now + options.timeout, now + options.patience, options.stop};
}

uint64_t OrUnlimited(uint64_t limit) {
  return limit ? limit : std::numeric_limits<uint32_t>::max();
}

absl::Status CheckCount(size_t answers, size_t questions) {
  if (answers == questions) return absl::OkStatus();
  return absl::InternalError(
      absl::StrFormat("the service gave %d answers for %d items", answers, questions));
}

const auto& Answers(const v1::OpenResponse& response) { return response.openings(); }
const auto& Answers(const auto& response) { return response.verdicts(); }

// What an item counts for, against its request's limit.
size_t Weight(const CellBatch& batch) { return std::max<size_t>(batch.cell_indices.size(), 1); }
size_t Weight(const auto&) { return 1; }

// The bulk of an item, on the wire.
size_t Bytes(const ProveItem& item) { return item.data.size(); }
size_t Bytes(const CellBatch& batch) { return batch.cells.size(); }
size_t Bytes(const Opening&) { return 2 * (kBytesPerPoint + kBytesPerElement); }
size_t Bytes(const auto& item) { return item.blob.size(); }

// Cuts a batch into pieces of at most `limit` cells. Lists of unequal length leave a piece whose
// lists are unequal too, so the verdicts of the pieces tell the whole's.
std::vector<CellBatch> Split(const CellBatch& batch, size_t limit, size_t cell_bytes) {
  std::vector<CellBatch> pieces;
  const std::span<const uint32_t> indices = batch.cell_indices;
  size_t first = 0;
  do {
    const size_t count = std::min(limit, indices.size() - first);
    const bool last = first + count == indices.size();
    const auto cut = [&](const absl::Cord& list, size_t entry_bytes) {
      return list.Subcord(first * entry_bytes, last ? list.size() : count * entry_bytes);
    };
    pieces.push_back({.commitments = cut(batch.commitments, kBytesPerPoint),
                      .cell_indices = {indices.begin() + first, indices.begin() + first + count},
                      .cells = cut(batch.cells, cell_bytes),
                      .proofs = cut(batch.proofs, kBytesPerPoint)});
    first += count;
  } while (first < indices.size());
  return pieces;
}

class Remote final : public Backend {
 public:
  explicit Remote(const RemoteOptions& options) : link_(options) {}

  absl::StatusOr<Info> GetInfo(const CallOptions& options) override {
    FK20_ASSIGN_OR_RETURN(const v1::GetInfoResponse info,
                          Call<v1::GetInfoResponse>("GetInfo", {}, 0, LimitOf(options)));
    const absl::Duration pings = absl::Milliseconds(info.min_ping_interval_ms());
    link_.AllowPingsEvery(pings == absl::ZeroDuration() ? kUnstatedPingInterval : pings);
    const auto& sizes = info.field_elements_per_cell();
    return Info{.version = info.version(),
                .engine = info.engine(),
                .devices = {info.devices().begin(), info.devices().end()},
                .setup_digest = info.setup_digest(),
                .cell_sizes = {sizes.begin(), sizes.end()},
                .max_blobs_per_request = info.max_blobs_per_request(),
                .max_cells_per_request = info.max_cells_per_request(),
                .max_openings_per_request = info.max_openings_per_request(),
                .max_response_bytes = info.max_response_bytes()};
  }

  absl::Status CheckHealth(const CallOptions& options) override {
    using grpc::health::v1::HealthCheckResponse;
    const Limit limit = LimitOf(options);
    return link_.Once(limit, [&](const Channel& channel) -> absl::Status {
      FK20_ASSIGN_OR_RETURN(const absl::Cord bytes,
                            channel.Call("/grpc.health.v1.Health/Check", {}, limit));
      FK20_ASSIGN_OR_RETURN(const auto response, Parse<HealthCheckResponse>(bytes));
      if (response.status() == HealthCheckResponse::SERVING) return absl::OkStatus();
      return absl::UnavailableError("the server is not serving");
    });
  }

  Result<BlobResult> Compute(std::span<const ProveItem> items, Source source,
                             const CallOptions& options) override {
    const Limit limit = LimitOf(options);
    FK20_ASSIGN_OR_RETURN(const Info limits, Limits(options));
    const size_t max_blobs = OrUnlimited(limits.max_blobs_per_request);
    const size_t max_reply = std::min(kMaxUnaryReplyBytes, OrUnlimited(limits.max_response_bytes));
    const size_t result_bytes = ResultBytes(options) + kFramingBytesPerResult;
    return Run<BlobResult>(items, result_bytes, [&](std::span<const ProveItem> share) {
      if (share.size() > max_blobs || share.size() * result_bytes > max_reply) {
        return ComputeByStream(link_, share, source, options, std::min(kBlobsPerJob, max_blobs),
                               limit);
      }
      const absl::Cord job = SerializeJob(share, source, options);
      const auto unpack = [&](auto response) { return Unpack(response, share.size(), options); };
      const size_t bytes = share.size() * (result_bytes + kBytesPerAnswer);
      return source == Source::kCells
                 ? unpack(Call<v1::RecoverResponse>("Recover", job, bytes, limit))
                 : unpack(Call<v1::ProveResponse>("Prove", job, bytes, limit));
    });
  }

  Result<Opening> Open(std::span<const OpenItem> items, const CallOptions& options) override {
    return CallInParts<Opening, v1::OpenResponse>("Open", v1::OpenRequest(), items,
                                                  &Info::max_blobs_per_request, options);
  }

  Result<Verdict> VerifyCells(std::span<const CellBatch> batches,
                              const CallOptions& options) override {
    const absl::Time deadline = absl::Now() + options.timeout;
    FK20_ASSIGN_OR_RETURN(const Info limits, Limits(options));
    std::vector<CellBatch> pieces;
    std::vector<size_t> owners;
    for (size_t i = 0; i < batches.size(); ++i) {
      std::ranges::move(Split(batches[i], OrUnlimited(limits.max_cells_per_request),
                              BytesPerCell(options.cell_size)),
                        std::back_inserter(pieces));
      owners.resize(pieces.size(), i);
    }
    v1::VerifyCellsRequest empty;
    empty.set_field_elements_per_cell(options.cell_size);
    CallOptions rest = options;
    rest.timeout = deadline - absl::Now();
    FK20_ASSIGN_OR_RETURN(const Reply<Verdict> parts,
                          (CallInParts<Verdict, v1::VerifyCellsResponse>(
                              "VerifyCells", empty, std::span<const CellBatch>(pieces),
                              &Info::max_cells_per_request, rest)));
    // A batch gets the worst verdict of its pieces: malformed, then invalid.
    Reply<Verdict> reply;
    reply.results.resize(batches.size(), {.kind = Verdict::Kind::kValid});
    for (size_t i = 0; i < pieces.size(); ++i) {
      Verdict& verdict = reply.results[owners[i]];
      if (parts.results[i].kind > verdict.kind) verdict = parts.results[i];
    }
    return reply;
  }

  Result<Verdict> VerifyCellProofs(std::span<const ProvedBlob> blobs,
                                   const CallOptions& options) override {
    v1::VerifyCellProofsRequest empty;
    empty.set_field_elements_per_cell(options.cell_size);
    Result<Verdict> reply = CallInParts<Verdict, v1::VerifyCellProofsResponse>(
        "VerifyCellProofs", empty, blobs, &Info::max_blobs_per_request, options);
    // Release 0.1.0 lacks the method.
    if (absl::IsUnimplemented(reply.status())) return Backend::VerifyCellProofs(blobs, options);
    return reply;
  }

  Result<Verdict> VerifyBlobs(std::span<const BlobClaim> claims,
                              const CallOptions& options) override {
    return CallInParts<Verdict, v1::VerifyBlobsResponse>(
        "VerifyBlobs", v1::VerifyBlobsRequest(), claims, &Info::max_blobs_per_request, options);
  }

  Result<Verdict> VerifyOpenings(std::span<const Opening> openings,
                                 const CallOptions& options) override {
    return CallInParts<Verdict, v1::VerifyOpeningsResponse>(
        "VerifyOpenings", v1::VerifyOpeningsRequest(), openings, &Info::max_openings_per_request,
        options);
  }

 private:
  template <typename T>
  using List = absl::StatusOr<std::vector<T>>;

  // Every RPC is idempotent. A reply far past `reply_bytes` is not parsed, which could take fifty
  // times its size.
  template <typename Response>
  absl::StatusOr<Response> Call(std::string_view method, const absl::Cord& request,
                                size_t reply_bytes, const Limit& limit) {
    const std::string path = absl::StrCat("/fk20.v1.KzgService/", method);
    absl::StatusOr<absl::Cord> response;
    FK20_RETURN_IF_ERROR(link_.Retry(limit, [&](const Channel& channel) {
      response = channel.Call(path, request, limit);
      return Link::Attempt{response.status()};
    }));
    if (response->size() > reply_bytes + kSpareReplyBytes) {
      return absl::InternalError(
          absl::StrFormat("the service's reply has %d bytes, where %d would do", response->size(),
                          reply_bytes + kSpareReplyBytes));
    }
    return Parse<Response>(*response);
  }

  // Hands `call` the items, in shares if they are many.
  template <typename Answer, typename Item>
  Result<Answer> Run(std::span<const Item> items, size_t bytes_per_answer, auto call) {
    size_t bytes = items.size() * bytes_per_answer;
    for (const Item& item : items) bytes += Bytes(item);
    List<Answer> answers = Spread<Answer>(items, bytes, link_.options().max_connections, call);
    if (answers.ok()) return Reply<Answer>{.results = *std::move(answers)};
    const std::lock_guard lock(mutex_);
    limits_.reset();
    return answers.status();
  }

  // Sends the items in as many copies of `empty` as the server's limit calls for.
  template <typename Answer, typename Response, typename Request, typename Item>
  Result<Answer> CallInParts(std::string_view method, Request empty, std::span<const Item> items,
                             uint32_t Info::* most, const CallOptions& options) {
    const Limit limit = LimitOf(options);
    FK20_ASSIGN_OR_RETURN(const Info limits, Limits(options));
    empty.set_priority(ToWire(options.priority));
    const std::string header = empty.SerializeAsString();
    return Run<Answer>(items, 0, [&](std::span<const Item> share) -> List<Answer> {
      std::vector<Answer> answers;
      for (size_t first = 0, end = 0; first < share.size(); first = end) {
        FieldWriter request(header);
        size_t weight = 0;
        do {
          weight += Weight(share[end]);
          AddItem(share[end++], request);
        } while (end < share.size() && (end - first) * kBytesPerAnswer < kMaxUnaryReplyBytes &&
                 weight + Weight(share[end]) <= OrUnlimited(limits.*most));

        const auto response =
            Call<Response>(method, request.Finish(), (end - first) * kBytesPerAnswer, limit);
        FK20_RETURN_IF_ERROR(ShiftBlame(first, response.status()));
        FK20_RETURN_IF_ERROR(CheckCount(Answers(*response).size(), end - first));
        for (const auto& answer : Answers(*response)) {
          FK20_ASSIGN_OR_RETURN(answers.emplace_back(), FromWire(answer));
        }
      }
      return answers;
    });
  }

  template <typename Response>
  static List<BlobResult> Unpack(absl::StatusOr<Response>& response, size_t count,
                                 const CallOptions& options) {
    FK20_RETURN_IF_ERROR(response.status());
    FK20_RETURN_IF_ERROR(CheckCount(response->results_size(), count));
    std::vector<BlobResult> results;
    for (v1::BlobResult& result : *response->mutable_results()) {
      FK20_ASSIGN_OR_RETURN(results.emplace_back(), FromWire(result, options));
    }
    return results;
  }

  // Asked for once, and again after any failure: the server may have restarted with other flags.
  absl::StatusOr<Info> Limits(const CallOptions& options) {
    if (const std::lock_guard lock(mutex_); limits_) return *limits_;
    FK20_ASSIGN_OR_RETURN(Info info, GetInfo(options));
    const std::lock_guard lock(mutex_);
    limits_ = info;
    return info;
  }

  Link link_;
  std::mutex mutex_;
  std::optional<Info> limits_;  // Guarded by mutex_.
};

}  // namespace

absl::StatusOr<Client> Connect(const RemoteOptions& options) {
  FK20_RETURN_IF_ERROR(Check(options));
  return Client(std::make_shared<Remote>(options));
}

}  // namespace fk20::client
