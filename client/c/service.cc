#include "client/c/service.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace fk20::library {
namespace {

constexpr std::string_view kCodeNames[] = {
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

Status FromTransport(int code, const Fk20Cause& cause) {
  if (code == 0) return {};
  const bool known = code > 0 && code < std::ssize(kCodeNames);
  return {known ? static_cast<Code>(code) : Code::kInternal,
          {cause.text, std::ranges::find(cause.text, '\0')}};
}

template <typename T>
const T* ListOf(const std::string& bytes) {
  return reinterpret_cast<const T*>(bytes.data());
}

}  // namespace

std::string_view NameOf(Code code) { return kCodeNames[static_cast<size_t>(code)]; }

Result<std::unique_ptr<Service>> Service::Open(const Fk20Transport& transport,
                                               const Settings& settings, const TrustedSetup& setup,
                                               Cpu& cpu) {
  std::unique_ptr<Service> service(new Service(transport, settings.trust, cpu));
  const std::string digest = ToHex(setup.digest());
  const Fk20Service target = {.server = settings.server.c_str(),
                              .token = settings.token.c_str(),
                              .setup_digest = digest.c_str(),
                              .priority = settings.priority,
                              .tls = settings.tls,
                              .tls_ca = settings.tls_ca.c_str(),
                              .tls_cert = settings.tls_cert.c_str(),
                              .tls_key = settings.tls_key.c_str(),
                              .tls_server_name = settings.tls_server_name.c_str()};
  void* link = nullptr;
  Fk20Cause cause = {};
  FK20_RETURN_IF_ERROR(
      FromTransport(transport.open(transport.self, &target, &link, &cause), cause));
  service->link_ = link;
  return service;
}

Service::~Service() {
  if (link_) transport_.close(*link_);
}

bool Service::Takes(const Job& job) const {
  if (job.verifies()) return trust_ == Trust::kVerdicts;
  // Cells alone are quicker here, and an opening cannot be checked without its commitment.
  return job.needs_tables() && (job.operation != FK20_OPEN || trust_ != Trust::kNone);
}

Status Service::Greet(std::chrono::nanoseconds timeout) const {
  return Ask({{.operation = FK20_GET_INFO}}, timeout).status();
}

Result<Answer> Service::Ask(const Job& job, std::chrono::nanoseconds timeout) const {
  Answer answer = Answer::For(job);
  const Fk20Reply reply = answer.AsReply(job);
  Fk20Cause cause = {};
  FK20_RETURN_IF_ERROR(
      FromTransport(transport_.call(*link_, &job, &reply, timeout.count(), &cause), cause));
  return answer;
}

// All of a blob's cell proofs vouch for its commitment, and so does its blob proof. Rollups check a
// blob that they fetch by computing its commitment, so that is as good as a verdict.
Result<std::optional<Answer>> Service::Run(const Job& job, std::chrono::nanoseconds timeout) const {
  const Outputs& wanted = job.outputs;
  const bool checks_cells = trust_ == Trust::kNone && wanted.cell_proofs;
  const bool checks_blobs = (trust_ == Trust::kNone && wanted.blob_proof) ||
                            (trust_ != Trust::kVerdicts && wanted.commitment && !checks_cells);
  Job wider = job;
  wider.outputs.commitment |= checks_cells || checks_blobs;
  wider.outputs.blob_proof |= checks_blobs;
  wider.outputs.cells &= !checks_cells;
  FK20_ASSIGN_OR_RETURN(Answer answer, Ask(wider, timeout));

  if (checks_cells) FK20_RETURN_IF_ERROR(CheckCellProofs(job, answer));
  if (checks_blobs) {
    // c-kzg lets a caller prove a blob under another's commitment, and no such proof verifies.
    if (job.commitments && answer.commitments != BytesOf(job.commitments, job.count)) {
      return std::optional<Answer>();
    }
    FK20_RETURN_IF_ERROR(CheckBlobProofs(job, answer));
  }
  if (!wanted.commitment) answer.commitments.clear();
  if (!wanted.cells) answer.cells.clear();
  if (checks_blobs && !wanted.blob_proof) answer.proofs.clear();
  return std::optional(std::move(answer));
}

// The cells take only NTTs, so they are computed here.
Status Service::CheckCellProofs(const Job& job, Answer& answer) const {
  Job extension = job;
  extension.outputs = {.cells = true};
  FK20_ASSIGN_OR_RETURN(Answer extended, cpu_.Run(extension));
  answer.cells = std::move(extended.cells);
  std::vector<KZGCommitment> commitments;
  std::vector<uint64_t> indices;
  for (size_t cell = 0; cell < job.count * CELLS_PER_EXT_BLOB; ++cell) {
    commitments.push_back(ListOf<KZGCommitment>(answer.commitments)[cell / CELLS_PER_EXT_BLOB]);
    indices.push_back(cell % CELLS_PER_EXT_BLOB);
  }
  return ExpectValid({{.operation = FK20_VERIFY_CELLS,
                       .count = indices.size(),
                       .cells = ListOf<Cell>(answer.cells),
                       .cell_indices = indices.data(),
                       .commitments = commitments.data(),
                       .proofs = ListOf<KZGProof>(answer.cell_proofs)}},
                     "cell proofs");
}

Status Service::CheckBlobProofs(const Job& job, const Answer& answer) const {
  return ExpectValid({{.operation = FK20_VERIFY_BLOBS,
                       .count = job.count,
                       .blobs = job.blobs,
                       .commitments = ListOf<KZGCommitment>(answer.commitments),
                       .proofs = ListOf<KZGProof>(answer.proofs)}},
                     "blob proofs");
}

Status Service::ExpectValid(const Job& claims, std::string_view what) const {
  const Result<Answer> verdict = cpu_.Run(claims);
  if (verdict.ok() ? verdict->valid : verdict.status().code() != Code::kInvalidArgument) {
    return verdict.status();
  }
  return Error(Code::kDataLoss, "the service gave wrong ", what, " or a wrong commitment");
}

}  // namespace fk20::library
