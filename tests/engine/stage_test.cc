// Each stage against its textbook twin, in memory that was poisoned beforehand.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "kernels/device/cpu/cpu_device.h"
#include "kernels/device/cuda/cuda_device.h"
#include "kernels/engine/prove/blob_steps.h"
#include "kernels/engine/prove/comb_choice.h"
#include "kernels/testing/random.h"
#include "tests/engine/fixture.h"

namespace fk20::testing {
namespace {

// What the stages leave behind for one blob.
struct Trace {
  std::vector<Fr> rows;        // Stage 1: the coefficients, from which the Toeplitz rows are read.
  std::vector<Fr> remainders;  // Stage 2,
  std::vector<Fr> transforms;  // and the NTTs of the Toeplitz rows.
  std::vector<Affine> sums;    // Stage 3.
  std::string proofs;          // Stages 4 and 5, with the commitment.
};

Trace Twin(const Polynomial& polynomial, Geometry geometry) {
  const auto [l, k] = geometry;
  Trace trace = {polynomial, std::vector<Fr>(2 * k * l), std::vector<Fr>(2 * k * l)};
  const Fr half = Fr::FromInteger(2).Inverse(), step = Secret().Power(Limbs<1>{l});
  std::vector<Fr> sums(2 * k, Fr::Zero());
  for (uint32_t i = 0; i < l; ++i) {
    Polynomial row, toeplitz(2 * k, Fr::Zero()), setup(2 * k, Fr::Zero());
    Fr power = Secret().Power(Limbs<1>{i});
    for (uint32_t b = 0; b < k; ++b, power *= step) {
      row.push_back(polynomial[b * l + i]);
      toeplitz[(2 * k + b - 1) % (2 * k)] = row.back() * half;
      setup[(2 * k - b) % (2 * k)] = power;
    }
    const auto values = Fft(row, 2 * k), scalars = Fft(toeplitz, 2 * k), bases = Fft(setup, 2 * k);
    for (uint32_t j = 0; j < 2 * k; ++j) {
      trace.remainders[j * l + i] = values[j];
      trace.transforms[j * l + i] = scalars[j];
      sums[j] += scalars[j] * bases[j];
    }
  }
  for (const Fr& sum : sums) trace.sums.push_back(Lift(sum));
  trace.proofs =
      PointBytes(CellProofs(polynomial, l, Secret())) + PointBytes(Evaluate(polynomial, Secret()));
  return trace;
}

// The scalar that a term's digits spell.
Fr Spell(const Comb& comb, const uint32_t* digits, uint32_t term) {
  Fr halves[2];
  for (const uint32_t half : {0, 1}) {
    Fr::Number plus = {};
    for (uint32_t place = 0; place < kHalfBits; ++place) {
      const uint32_t tooth = place / comb.steps(), step = place % comb.steps();
      const uint32_t bit = (2 * step + half) * comb.bases() + tooth * comb.l + term;
      plus.limb[place / 32] |= (digits[bit / 32] >> bit % 32 & 1) << place % 32;
    }
    halves[half] = Fr::Reduce(plus) - Fr::Reduce(Fr::Number{~0U, ~0U, ~0U, ~0U} - plus);
  }
  static const Fr kLambda = Unit::Lambda().ToScalar();
  return halves[0] + kLambda * halves[1];
}

// Between them: one tooth and many, groups of two sizes, and groups that span words and teeth.
Comb SmallComb(uint32_t l) {
  return l == 64 ? Comb(l, 1, 7) : Comb(l, l == 32 ? 2 : 8, 256 / l + 1);
}

// Pairs of a blob and a stage.
using Mismatches = std::set<std::pair<size_t, std::string>>;

class StageTest : public PlaceTest {
 protected:
  // If `plant`, one coefficient of the last blob is changed on the device, after stage 1.
  Mismatches Compare(uint32_t cell_size, uint32_t blobs, bool plant, bool tensor_twin = false) {
    const std::unique_ptr<Device> device =
        OnGpu() ? OpenCudaDevice(0).value().device : NewCpuDevice(std::make_shared<ThreadPool>());
    std::unique_ptr<Device> tensor_device;
    Arena memory(*device);
    std::unique_ptr<Stream> stream = device->NewStream(Urgency::kNormal).value();
    const Comb comb =
        OnGpu() ? ChooseCombs({&cell_size, 1}, SIZE_MAX).value()[0] : SmallComb(cell_size);
    Resident resident =
        Resident::Create(memory, *stream, CopyRoots(memory, *stream).value(), comb).value();
    Require(resident.BuildTable(memory, *stream, *TestSetup()->core()).ok());
    Require(resident.CompilePlans(memory, *stream, Pool()).ok());
    // The twin is slow, so it takes over once the tables are built.
    if (tensor_twin) {
      resident.shape.tensor_cores = true;
      tensor_device = NewCpuDevice(std::make_shared<ThreadPool>(), resident.shape);
      stream = tensor_device->NewStream(Urgency::kNormal).value();
    }
    Lane lane = PoisonedLane(memory, *stream, resident, blobs);
    BlobSteps steps(lane, resident, blobs);
    const BlobBuffers& buffers = steps.buffers();

    const auto polynomial = [](size_t blob) { return Random(blob).Scalars(kElementsPerBlob); };
    Pool().ForEach(blobs, [&](size_t blob) {
      std::ranges::transform(Fft(polynomial(blob), kElementsPerBlob),
                             buffers.input.host + blob * kElementsPerBlob, &Fr::ToBytes);
    });
    steps.LoadBlobs();
    steps.Coefficients();
    const Fr wrong = Fr::One();
    if (plant)
      stream->Upload(buffers.coefficients + blobs * kElementsPerBlob - 1, &wrong, sizeof(Fr));
    steps.ProveCells(/*commits=*/true);

    const size_t l = cell_size, cells = CellsPerBlob(cell_size);
    const auto rows = Fetch(*stream, buffers.coefficients, blobs * kElementsPerBlob);
    const auto remainders = Fetch(*stream, buffers.remainders, blobs * cells * l);
    const size_t words = l * 2 * kHalfBits / 32;
    const auto digits = Fetch(*stream, buffers.msm.digits, blobs * cells * words);
    const auto sums = Fetch(*stream, buffers.slots, blobs * cells);
    std::vector<Mismatches> found(blobs);
    Pool().ForEach(blobs, [&](size_t blob) {
      Trace trace = {
          {&rows[blob * kElementsPerBlob], &rows[blob * kElementsPerBlob] + kElementsPerBlob}};
      for (size_t j = 0; j < cells; ++j) {
        const size_t k = cells / 2, place = (j / k * blobs + blob) * k + j % k;
        for (size_t i = 0; i < l; ++i) {
          trace.remainders.push_back(remainders[place * l + i]);
          trace.transforms.push_back(Spell(comb, &digits[(j * blobs + blob) * words], i));
        }
        trace.sums.push_back(sums[j * blobs + blob].Tight().ToAffine());
      }
      for (size_t j = 0; j <= cells; ++j)
        trace.proofs += buffers.proofs.host[blob * (cells + 1) + j].bytes();
      const Trace twin = Twin(polynomial(blob), resident.geometry);
      if (trace.rows != twin.rows) found[blob].emplace(blob, "rows");
      if (trace.remainders != twin.remainders) found[blob].emplace(blob, "remainders");
      if (trace.transforms != twin.transforms) found[blob].emplace(blob, "transforms");
      if (trace.sums != twin.sums) found[blob].emplace(blob, "sums");
      if (trace.proofs != twin.proofs) found[blob].emplace(blob, "proofs");
    });
    for (Mismatches& more : found) found[0].merge(more);
    return found[0];
  }

 private:
  static Lane PoisonedLane(Arena& arena, Stream& stream, const Resident& resident, size_t blobs) {
    Workspace measure;
    const BlobBuffers unused(measure, resident, blobs);
    const Footprint size = measure.used();
    std::byte* memory = arena.Allocate<std::byte>(size.device).value();
    std::byte* staging = arena.Allocate<std::byte>(size.staging, Device::Place::kStaging).value();
    std::fill_n(staging, size.staging, std::byte{0x15});
    for (size_t done = 0; done < size.device; done += size.staging) {
      stream.Upload(memory + done, staging, std::min(size.staging, size.device - done));
    }
    Require(stream.Wait().ok());
    return {stream, Workspace(memory, staging, size)};
  }

  template <typename T>
  static std::vector<T> Fetch(Stream& stream, const T* source, size_t count) {
    std::vector<T> values(count);
    stream.Download(values.data(), source, count * sizeof(T));
    Require(stream.Wait().ok());
    return values;
  }
};

TEST_P(StageTest, EachStageMatchesItsTwin) {
  for (const uint32_t size : kCellSizes) {
    EXPECT_EQ(Compare(size, OnGpu() ? 512 : 2, /*plant=*/false), Mismatches{}) << size;
  }
}

class HostStageTest : public StageTest {};

TEST_P(HostStageTest, TheTensorCoresAlgorithmGivesTheSame) {
  EXPECT_EQ(Compare(64, 1, /*plant=*/false, /*tensor_twin=*/true), Mismatches{});
}

TEST_P(StageTest, APlantedErrorShowsInEachStageOfItsOwnRowAlone) {
  const size_t last = OnGpu() ? 511 : 1;
  EXPECT_EQ(Compare(OnGpu() ? 16 : 64, last + 1, /*plant=*/true), (Mismatches{{last, "rows"},
                                                                              {last, "remainders"},
                                                                              {last, "transforms"},
                                                                              {last, "sums"},
                                                                              {last, "proofs"}}));
}

INSTANTIATE_TEST_SUITE_P(, StageTest, ::testing::Values("cpu", "cuda"), PlaceTest::Name);
INSTANTIATE_TEST_SUITE_P(, HostStageTest, ::testing::Values("cpu"), PlaceTest::Name);

}  // namespace
}  // namespace fk20::testing
