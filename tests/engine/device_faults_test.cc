// Every launch and copy of every operation goes wrong in every way, on the real pipeline, under the
// server's own self-check. A launch's output is whatever it changes in its lane's memory.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>

#include "fk20/v1/kzg_service.pb.h"
#include "kernels/device/cpu/cpu_device.h"
#include "kernels/doors/doors.h"
#include "server/operations/operation.h"
#include "tests/engine/fixture.h"

namespace fk20::testing {
namespace {

// A stale output is that of the same launch for another request. A skipped launch leaves whatever
// was there, which another stage may have written.
enum class Fault : uint8_t { kZero, kStale, kFlip, kSkip };

// Its allocations are on record, so that a tap can reach them.
class OpenDevice final : public Device {
 public:
  explicit OpenDevice(const DeviceShape& shape) : shape_(shape) {}

  std::string name() const override { return device_->name(); }
  DeviceShape shape() const override { return shape_; }
  Result<std::unique_ptr<Stream>> NewStream(Urgency urgency) override {
    return device_->NewStream(urgency);
  }
  Result<void*> Allocate(size_t bytes, Place place) override {
    FK20_ASSIGN_OR_RETURN(void* const memory, device_->Allocate(bytes, place));
    if (place == Place::kStaging && lane.empty())
      lane = {latest_, {static_cast<char*>(memory), bytes}};
    latest_ = {static_cast<char*>(memory), bytes};
    return memory;
  }

  void Free(void* memory, size_t bytes, Place place) override {
    device_->Free(memory, bytes, place);
  }

  std::vector<std::span<char>> lane;  // The first lane's memory, and its staging memory.

 private:
  const DeviceShape shape_;
  const std::unique_ptr<Device> device_ =
      NewCpuDevice(std::make_shared<ThreadPool>(), **ChooseCpuCode("auto"));
  std::span<char> latest_;
};

class Saboteur {
 public:
  using Output = std::vector<std::pair<char*, std::string>>;  // Changed words, and their new bytes.

  explicit Saboteur(const DeviceShape& shape) {
    auto device = std::make_unique<OpenDevice>(shape);
    device_ = device.get();
    auto tapped =
        std::make_unique<TappedDevice>(std::move(device), std::bind_front(&Saboteur::Launch, this),
                                       std::bind_front(&Saboteur::Copied, this));
    engine_ = NewPipeline({.pool = std::make_shared<ThreadPool>(), .device = std::move(tapped)},
                          TestSetup(), {.table_mib = 48})
                  .value();
  }

  // The answers, unless the server would have stopped. `launch` goes wrong, if there is one.
  std::optional<std::vector<Answer>> Serve(const Operation& operation, const std::string& message,
                                           bool check, int launch = -1,
                                           Fault fault = Fault::kSkip) {
    const auto request =
        operation.Decode(absl::Cord(message), {{}, {kDefaultCellSize}}, CallKind::kUnary).value();
    const std::unique_ptr<Work> work = request->NewWork();
    work->Take(*request, 0, request->size());
    for (size_t i = 0; check && i < work->size(); ++i) work->AddEvidence(i);
    const Site site{*engine_, *referee_, Urgency::kNormal};
    std::tie(launches_, target_, fault_) = std::tuple(0, launch, fault);
    const bool ran = work->Run(site).ok();
    run_launches_ = launches_;
    recording_ = false;
    if (!ran || (check && !work->Check(site).ok())) return std::nullopt;
    std::vector<Answer> answers;
    for (size_t i = 0; i < work->size(); ++i) answers.push_back(work->Encode(i, *request));
    return answers;
  }

  // Serves a request, and keeps each launch's output as the stale one. Returns their number.
  int Record(const Operation& operation, const std::string& message, bool check) {
    stale_.clear();
    recording_ = true;
    Serve(operation, message, check);
    return run_launches_;
  }

 private:
  static constexpr size_t kWord = 16;

  Status Launch(Stream& stream, const Stage& stage) {
    const int number = launches_++;
    if (!recording_ && number != target_) {
      stream.Launch(stage);
    } else if (recording_) {
      stale_[number] = LaunchAndCompare(stream, stage);
    } else if (fault_ == Fault::kStale) {
      stream.Launch(stage);
      for (const auto& [place, bytes] : stale_[number]) bytes.copy(place, kWord);
    } else if (fault_ != Fault::kSkip) {
      const Output output = LaunchAndCompare(stream, stage);
      if (fault_ == Fault::kFlip && !output.empty())
        Flip({output[random_() % output.size()].first, kWord});
      for (const auto& [place, bytes] : output)
        std::memset(place, 0, fault_ == Fault::kZero ? kWord : 0);
    }
    return Status();
  }

  // A copy counts as a launch. One that is skipped is stale too.
  void Copied(std::span<char> copy) {
    const int number = launches_++;
    if (recording_) stale_copies_[number].assign(copy.begin(), copy.end());
    if (recording_ || number != target_ || copy.empty()) return;
    if (fault_ == Fault::kFlip) {
      Flip(copy);
    } else if (fault_ == Fault::kZero) {
      std::ranges::fill(copy, 0);
    } else {
      stale_copies_[number].copy(copy.data(), copy.size());
    }
  }

  void Flip(std::span<char> bytes) {
    char& byte = bytes[random_() % bytes.size()];
    byte = static_cast<char>(byte ^ 1 << random_() % 8);
  }

  Output LaunchAndCompare(Stream& stream, const Stage& stage) const {
    std::vector<std::string> before;
    for (const std::span<char> memory : device_->lane)
      before.emplace_back(memory.data(), memory.size());
    stream.Launch(stage);
    Output output;
    for (size_t i = 0; i < before.size(); ++i) {
      for (size_t at = 0; at + kWord <= before[i].size(); at += kWord) {
        char* const place = &device_->lane[i][at];
        if (std::memcmp(place, &before[i][at], kWord) != 0)
          output.emplace_back(place, std::string(place, kWord));
      }
    }
    return output;
  }

  OpenDevice* device_;
  std::unique_ptr<Engine> engine_;
  const std::unique_ptr<Referee> referee_ = NewReferee();
  int launches_ = 0, run_launches_ = 0, target_ = -1;
  Fault fault_ = Fault::kSkip;
  bool recording_ = false;
  std::map<int, Output> stale_;
  std::map<int, std::string> stale_copies_;
  std::mt19937 random_{1};
};

// A request, and one of the same shape that comes before it. Of claims, the earlier ones are true.
struct Case {
  std::string name, rpc, earlier, request;
};

std::vector<Case> ProvingCases(const Known& earlier, const Known& known) {
  const auto both = [&](std::string name, std::string rpc, auto make) {
    return Case{std::move(name), std::move(rpc), make(earlier).SerializeAsString(),
                make(known).SerializeAsString()};
  };
  const auto prove = [&](std::string name, v1::Output output, v1::Basis basis, int blobs = 1) {
    return both(std::move(name), "Prove", [=](const Known& blob) {
      v1::ProveRequest request;
      for (int i = 0; i < blobs; ++i) request.add_blobs(blob.blob);
      request.set_basis(basis);
      request.mutable_options()->add_outputs(output);
      return request;
    });
  };
  const auto recover = [](const Known& blob) {
    v1::RecoverRequest request;
    v1::PartialBlob& half = *request.add_blobs();
    for (uint32_t i = 40; i < 104; ++i) half.add_cell_indices(i);
    half.set_cells(blob.cells.substr(40 * BytesPerCell(kDefaultCellSize), kBytesPerBlob));
    request.mutable_options()->add_outputs(v1::OUTPUT_CELLS);
    return request;
  };
  const auto open = [](const Known& blob) {
    v1::OpenRequest request;
    request.add_blobs(blob.blob);
    request.add_points(std::string(kBytesPerElement, '\5'));
    return request;
  };
  return {prove("CellProofs", v1::OUTPUT_CELL_PROOFS, v1::BASIS_UNSPECIFIED),
          prove("Commitment", v1::OUTPUT_COMMITMENT, v1::BASIS_UNSPECIFIED),
          prove("Commitments", v1::OUTPUT_COMMITMENT, v1::BASIS_COEFFICIENTS, 2),
          prove("BlobProof", v1::OUTPUT_BLOB_PROOF, v1::BASIS_UNSPECIFIED),
          prove("CellsOfCoefficients", v1::OUTPUT_CELLS, v1::BASIS_COEFFICIENTS),
          both("Recover", "Recover", recover),
          both("Open", "Open", open)};
}

// Each has a true claim, then one that is false in a way that zeros would hide, then one whose
// proof is all that differs from the earlier request's.
std::vector<Case> VerifyingCases(const Known& known) {
  const Known zero({});
  const std::string infinity = zero.commitment, proofs = known.Proofs(kDefaultCellSize);
  const auto both = [&](std::string rpc, auto make) {
    return Case{rpc, rpc, make(false).SerializeAsString(), make(true).SerializeAsString()};
  };
  const auto cells = [&](bool spoilt) {
    constexpr size_t kCount = 18, kWidth = BytesPerCell(kDefaultCellSize);  // Three levels of sums.
    v1::VerifyCellsRequest request;
    for (int claim = 0; claim < 3; ++claim) {
      const Known& blob = claim == 0 ? known : zero;
      v1::CellBatch& batch = *request.add_batches();
      for (size_t i = 0; i < (claim == 2 ? kCount : 2); ++i) {
        const bool wrong = spoilt && i == (claim == 2 ? 9 : 1);
        batch.add_cell_indices(i);
        *batch.mutable_commitments() += blob.commitment;
        *batch.mutable_cells() +=
            (wrong && claim == 1 ? known : blob).cells.substr(i * kWidth, kWidth);
        *batch.mutable_proofs() += claim == 0 || (wrong && claim == 2)
                                       ? proofs.substr(i * kBytesPerPoint, kBytesPerPoint)
                                       : infinity;
      }
    }
    return request;
  };
  const auto blobs = [&](bool spoilt) {
    v1::VerifyBlobsRequest request;
    const std::string proof = known.BlobProof(known.commitment);
    for (const auto& blob : {known.blob, spoilt ? known.blob : zero.blob, known.blob})
      request.add_blobs(blob);
    for (const auto& commitment : {known.commitment, infinity, known.commitment})
      request.add_commitments(commitment);
    for (const auto& each : {proof, infinity, spoilt ? infinity : proof}) request.add_proofs(each);
    return request;
  };
  const auto openings = [&](bool spoilt) {
    const Opening truth = known.OpenAt(Fr::FromInteger(5)),
                  nothing = zero.OpenAt(Fr::FromInteger(5));
    v1::VerifyOpeningsRequest request;
    for (const Opening& each : {truth, nothing, truth}) {
      v1::Opening& opening = *request.add_openings();
      opening.set_commitment(each.commitment);
      opening.set_point(each.point);
      opening.set_value(spoilt ? truth.value : each.value);
      opening.set_proof(spoilt && request.openings_size() == 3 ? infinity : each.proof);
    }
    return request;
  };
  const auto true_cell_proofs = [&](bool later) {
    const Known& blob = later ? known : zero;
    v1::VerifyCellProofsRequest request;
    request.add_blobs(blob.blob);
    request.add_commitments(blob.commitment);
    request.add_cell_proofs(blob.Proofs(kDefaultCellSize));
    return request;
  };
  const auto cell_proofs = [&](bool spoilt) {
    v1::VerifyCellProofsRequest request;
    request.add_blobs(spoilt ? known.blob : zero.blob);
    request.add_commitments(infinity);
    request.add_cell_proofs(zero.Proofs(kDefaultCellSize));
    return request;
  };
  return {both("VerifyCells", cells), both("VerifyBlobs", blobs), both("VerifyOpenings", openings),
          both("VerifyCellProofs", cell_proofs), both("VerifyCellProofs", true_cell_proofs)};
}

// Each fault must stop the server or change no answer. Returns how many would stop it.
int Sabotage(Saboteur& saboteur, const Case& sample, bool check) {
  const Operation& operation = **std::ranges::find(Operations(), sample.rpc, &Operation::rpc);
  const std::vector<Answer> truth = saboteur.Serve(operation, sample.request, check).value();
  int stopped = 0;
  for (int launch = saboteur.Record(operation, sample.earlier, check) - 1; launch >= 0; --launch) {
    for (const Fault fault : {Fault::kZero, Fault::kStale, Fault::kFlip, Fault::kSkip}) {
      SCOPED_TRACE(::testing::Message() << sample.name << ", launch " << launch << ", fault "
                                        << static_cast<int>(fault));
      if (fault == Fault::kSkip || fault == Fault::kZero)
        saboteur.Serve(operation, sample.earlier, false);
      const auto answers = saboteur.Serve(operation, sample.request, check, launch, fault);
      stopped += !answers;
      EXPECT_TRUE(!answers || *answers == truth);
    }
  }
  return stopped;
}

constexpr DeviceShape kLoneThread = {.threads = 1, .products_per_batch = 1e6};
// As on a GPU, it has teams to spare, and so commits to the remainders of a few runs itself.
constexpr DeviceShape kManyTeams = {.warp = 2, .threads = 4096, .products_per_batch = 250};

TEST(DeviceFaultsTest, UnderTheSelfCheckNoWrongResultLeaves) {
  Saboteur saboteur(kLoneThread);
  for (const Case& sample : ProvingCases(Known::Seeded(1), Known::Seeded(2))) {
    EXPECT_GT(Sabotage(saboteur, sample, /*check=*/true), 0) << sample.name;
  }
}

TEST(DeviceFaultsTest, EvenWithoutItNoWrongVerdictLeaves) {
  for (const DeviceShape& shape : {kLoneThread, kManyTeams}) {
    SCOPED_TRACE(shape.warp);
    Saboteur saboteur(shape);
    for (const Case& sample : VerifyingCases(Known::Seeded(1))) {
      EXPECT_GT(Sabotage(saboteur, sample, /*check=*/false), 0) << sample.name;
    }
  }
}

}  // namespace
}  // namespace fk20::testing
