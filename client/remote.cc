#include "client/remote.h"

#include <algorithm>
#include <limits>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/channel.h"
#include "client/errors.h"
#include "client/stream.h"
#include "client/wire.h"
#include "grpc_standard/health.pb.h"
#include "kernels/status_macros.h"

namespace fk20::client {
namespace {

// A reply this large is worth streaming: it survives a broken connection, and passes any proxy.
constexpr uint64_t kMaxUnaryReplyBytes = 4 << 20;
constexpr size_t kFramingBytesPerResult = 32;
// Small enough that the server starts on one job while the next is on its way.
constexpr size_t kBlobsPerJob = 32;

uint64_t OrUnlimited(uint64_t limit) {
  return limit ? limit : std::numeric_limits<uint32_t>::max();
}

absl::Status CheckCount(size_t answers, size_t questions) {
  if (answers == questions) return absl::OkStatus();
  return absl::InternalError(
      absl::StrFormat("the service gave %d answers for %d items", answers, questions));
}

// Anything but a definite verdict is an error.
absl::StatusOr<Verdict> FromWire(const v1::Verdict& verdict) {
  switch (verdict.kind()) {
    case v1::Verdict::KIND_VALID:
      return Verdict{Verdict::Kind::kValid, ""};
    case v1::Verdict::KIND_INVALID:
      return Verdict{Verdict::Kind::kInvalid, verdict.reason()};
    case v1::Verdict::KIND_MALFORMED:
      return Verdict{Verdict::Kind::kMalformed, verdict.reason()};
    default:
      return absl::InternalError("the service gave a verdict of no known kind");
  }
}

absl::StatusOr<Opening> FromWire(const v1::Opening& wire) {
  if (wire.commitment().size() != kBytesPerPoint || wire.proof().size() != kBytesPerPoint ||
      wire.point().size() != kBytesPerElement || wire.value().size() != kBytesPerElement) {
    return absl::InternalError("the service gave an opening with fields of the wrong length");
  }
  return Opening{wire.commitment(), wire.point(), wire.value(), wire.proof()};
}

const auto& Answers(const v1::OpenResponse& response) { return response.openings(); }
const auto& Answers(const auto& response) { return response.verdicts(); }

// Each adds an item to its request.
void Add(const OpenItem& item, v1::OpenRequest& request) {
  request.add_blobs(std::string(item.blob));
  request.add_points(item.point);
}

void Add(const CellBatch& batch, v1::VerifyCellsRequest& request) {
  v1::CellBatch& wire = *request.add_batches();
  wire.set_commitments(std::string(batch.commitments));
  wire.mutable_cell_indices()->Add(batch.cell_indices.begin(), batch.cell_indices.end());
  wire.set_cells(std::string(batch.cells));
  wire.set_proofs(std::string(batch.proofs));
}

void Add(const BlobClaim& claim, v1::VerifyBlobsRequest& request) {
  request.add_blobs(std::string(claim.blob));
  request.add_commitments(claim.commitment);
  request.add_proofs(claim.proof);
}

void Add(const Opening& opening, v1::VerifyOpeningsRequest& request) {
  v1::Opening& wire = *request.add_openings();
  wire.set_commitment(opening.commitment);
  wire.set_point(opening.point);
  wire.set_value(opening.value);
  wire.set_proof(opening.proof);
}

// What an item counts for, against its request's limit.
size_t Weight(const CellBatch& batch) { return std::max<size_t>(batch.cell_indices.size(), 1); }
size_t Weight(const auto&) { return 1; }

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
  explicit Remote(Channel channel) : channel_(std::move(channel)) {}

  absl::StatusOr<Info> GetInfo(const CallOptions& options) override {
    FK20_ASSIGN_OR_RETURN(const v1::GetInfoResponse info,
                          Call<v1::GetInfoResponse>("GetInfo", {}, absl::Now() + options.timeout));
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
    FK20_ASSIGN_OR_RETURN(const std::string bytes, channel_.Call("/grpc.health.v1.Health/Check", {},
                                                                 absl::Now() + options.timeout));
    FK20_ASSIGN_OR_RETURN(const auto response, Parse<HealthCheckResponse>(bytes));
    if (response.status() == HealthCheckResponse::SERVING) return absl::OkStatus();
    return absl::UnavailableError("the server is not serving");
  }

  Result<BlobResult> Compute(std::span<const ProveItem> items, Source source,
                             const CallOptions& options) override {
    const absl::Time deadline = absl::Now() + options.timeout;
    FK20_ASSIGN_OR_RETURN(const Info limits, Limits(options));
    const size_t max_blobs = OrUnlimited(limits.max_blobs_per_request);
    const size_t reply_bytes = items.size() * (ResultBytes(options) + kFramingBytesPerResult);
    if (items.size() > max_blobs ||
        reply_bytes > std::min(kMaxUnaryReplyBytes, OrUnlimited(limits.max_response_bytes))) {
      absl::StatusOr<std::vector<BlobResult>> results = ComputeByStream(
          channel_, items, source, options, std::min(kBlobsPerJob, max_blobs), deadline);
      if (!results.ok()) return ForgetLimits(results.status());
      return Reply<BlobResult>{.results = *std::move(results)};
    }
    const absl::Cord job = SerializeJob(items, source, options);
    return source == Source::kCells
               ? Unpack(Call<v1::RecoverResponse>("Recover", job, deadline), items.size(), options)
               : Unpack(Call<v1::ProveResponse>("Prove", job, deadline), items.size(), options);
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
    const CallOptions rest{.priority = options.priority, .timeout = deadline - absl::Now()};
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
  // gRPC retries a call until the response begins. If the connection is lost after that, or a proxy
  // reports the loss in its own way, the call gets one more round while some replica is connected.
  template <typename Response>
  absl::StatusOr<Response> Call(std::string_view method, const absl::Cord& request,
                                absl::Time deadline) {
    const std::string path = absl::StrCat("/fk20.v1.KzgService/", method);
    for (bool may_repeat = channel_.options().max_attempts > 1;; may_repeat = false) {
      const absl::StatusOr<std::string> response = channel_.Call(path, request, deadline);
      if (response.ok()) return Parse<Response>(*response);
      const absl::Status& status = response.status();
      const bool lost = IsOutage(status) && !absl::IsResourceExhausted(status) &&
                        !absl::IsDeadlineExceeded(status);
      if (!may_repeat || !lost || !channel_.IsReady()) {
        return ForgetLimits(status);
      }
    }
  }

  // Sends the items in as many copies of `empty` as the limit calls for.
  template <typename Answer, typename Response, typename Request, typename Item>
  Result<Answer> CallInParts(std::string_view method, const Request& empty,
                             std::span<const Item> items, uint32_t Info::* limit,
                             const CallOptions& options) {
    const absl::Time deadline = absl::Now() + options.timeout;
    FK20_ASSIGN_OR_RETURN(const Info limits, Limits(options));
    Reply<Answer> reply;
    for (size_t first = 0, end = 0; first < items.size(); first = end) {
      Request request = empty;
      request.set_priority(ToWire(options.priority));
      size_t weight = 0;
      do {
        weight += Weight(items[end]);
        Add(items[end++], request);
      } while (end < items.size() && weight + Weight(items[end]) <= OrUnlimited(limits.*limit));

      const absl::StatusOr<Response> response =
          Call<Response>(method, absl::Cord(request.SerializeAsString()), deadline);
      if (const std::optional<BlobError> error = ParseBlobError(response.status())) {
        return BlameBlob(first + error->index, response.status());
      }
      FK20_RETURN_IF_ERROR(response.status());
      FK20_RETURN_IF_ERROR(CheckCount(Answers(*response).size(), end - first));
      for (const auto& answer : Answers(*response)) {
        FK20_ASSIGN_OR_RETURN(reply.results.emplace_back(), FromWire(answer));
      }
    }
    return reply;
  }

  template <typename Response>
  static Result<BlobResult> Unpack(absl::StatusOr<Response> response, size_t count,
                                   const CallOptions& options) {
    FK20_RETURN_IF_ERROR(response.status());
    FK20_RETURN_IF_ERROR(CheckCount(response->results_size(), count));
    Reply<BlobResult> reply;
    for (v1::BlobResult& result : *response->mutable_results()) {
      FK20_ASSIGN_OR_RETURN(reply.results.emplace_back(), client::FromWire(result, options));
    }
    return reply;
  }

  // Asked for once, and again after any failure: the server may have restarted with other flags.
  absl::StatusOr<Info> Limits(const CallOptions& options) {
    if (const std::lock_guard lock(mutex_); limits_) return *limits_;
    FK20_ASSIGN_OR_RETURN(Info info, GetInfo(options));
    const std::lock_guard lock(mutex_);
    limits_ = info;
    return info;
  }

  absl::Status ForgetLimits(absl::Status failure) {
    const std::lock_guard lock(mutex_);
    limits_.reset();
    return failure;
  }

  const Channel channel_;
  std::mutex mutex_;
  std::optional<Info> limits_;  // Guarded by mutex_.
};

}  // namespace

absl::StatusOr<Client> Connect(const RemoteOptions& options) {
  FK20_ASSIGN_OR_RETURN(Channel channel, Channel::Create(options));
  return Client(std::make_shared<Remote>(std::move(channel)));
}

}  // namespace fk20::client
