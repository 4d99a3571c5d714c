// One point at a time, on blst.
#include <blst.h>

#include <algorithm>
#include <memory>
#include <variant>
#include <vector>

#include "kernels/curve/blst_interop.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/cpu/table_stages.h"

namespace fk20 {
namespace {

// A pack of one.
struct LoneFp : Fp {
  static constexpr int kWidth = 1;

  LoneFp() = default;
  LoneFp(const Fp& x) : Fp(x) {}  // NOLINT(google-explicit-constructor)

  static void Run(const auto& body) { body(); }
  static LoneFp Load(auto source) { return source(0); }
  void Store(auto target) const { target(0) = *this; }
  LoneFp NegatedWhere(auto holds) const {
    LoneFp result;
    blst_fp_cneg(reinterpret_cast<blst_fp*>(&result), reinterpret_cast<const blst_fp*>(this),
                 holds(0));
    return result;
  }
  const LoneFp& Carried() const { return *this; }
};

// Some items of a fold whose points all have z = 1, as the table's sums leave them. 2P + Q is found
// as (P + Q) + P. Returns false, with nothing written, if a point has another z or a sum is lost.
bool FoldAffinePoints(const FoldPoints& stage, uint32_t first, uint32_t count) {
  std::vector<Affine> points(count);
  bool affine = true;
  const auto read = [&](auto source) {
    for (uint32_t n = 0; n < count; ++n) {
      const G1& point = source(first + n);
      affine &= point.z.montgomery() == Fp::One().montgomery();
      points[n] = {point.x, point.y};
    }
  };
  uint32_t layer = stage.fan_in;
  const auto in_layer = [&](uint32_t i) -> G1& {
    return stage.FirstLayerOf(i)[layer * stage.stride];
  };
  if (stage.last() && stage.resume) {
    read([&](uint32_t i) -> G1& { return stage.totals[i]; });
  } else {
    --layer;
    read(in_layer);
  }
  const auto sums = std::make_unique_for_overwrite<AffineSums<LoneFp>>();
  sums->Start(count, [&](uint32_t n) { return SignedPoint{&points[n]}; });
  std::vector<Affine> before(count);
  while (layer-- > 0 && affine && !sums->lost()) {
    read(in_layer);
    if (stage.doublings > 0) sums->Store([&](uint32_t n) -> Affine& { return before[n]; });
    sums->Add([&](uint32_t n) { return SignedPoint{&points[n]}; });
    if (stage.doublings > 0) sums->Add([&](uint32_t n) { return SignedPoint{&before[n]}; });
  }
  if (!affine || sums->lost()) return false;
  sums->Store([&](uint32_t n) -> G1& {
    G1& result = stage.last() ? stage.totals[first + n] : *stage.FirstLayerOf(first + n);
    result.z = Fp::One();
    return result;
  });
  return true;
}

bool RunAffineFold(const FoldPoints& stage, ThreadPool& pool) {
  constexpr uint32_t kWorthAnInversion = 10;
  const uint32_t items = stage.extent().items();
  const uint32_t block = std::min((items - 1) / pool.threads() + 1, AffineSums<LoneFp>::kMost);
  if (stage.doublings > 1 || block < kWorthAnInversion) return false;
  pool.ForEach((items - 1) / block + 1, [&](uint32_t n) {
    const uint32_t first = n * block, count = std::min(block, items - first);
    if (FoldAffinePoints(stage, first, count)) return;
    for (uint32_t i = first; i < first + count; ++i) stage.Run<OneThread>(0, i);
  });
  return true;
}

class Scalar final : public CpuCode {
 public:
  std::string_view name() const override { return "scalar"; }
  uint32_t lanes() const override { return 1; }

  bool Run(const Stage& stage, ThreadPool& pool) const override {
    if (const auto* fold = std::get_if<FoldPoints>(&stage)) return RunAffineFold(*fold, pool);
    const auto* sums = std::get_if<SumTableEntries>(&stage);
    if (sums != nullptr) RunInPacks<LoneFp>(*sums, pool);
    return sums != nullptr;
  }

  // blst has shorter chains, but does not say as much about a bad point.
  void Decode(std::span<const CompressedPoint> compressed, DecodedPoint* points) const override {
    for (const CompressedPoint& bytes : compressed) {
      DecodedPoint& decoded = *points++;
      blst_p1_affine point = {};
      const bool good =
          blst_p1_uncompress(&point, reinterpret_cast<const byte*>(&bytes)) == BLST_SUCCESS &&
          blst_p1_affine_in_g1(&point);
      decoded.point = FromBlst(point);
      decoded.fault = good ? PointFault::kNone : fk20::Decode<OneThread>(bytes, decoded.point);
    }
  }

  // Each half of a scalar is a term of blst's, whose scalars have no sign.
  G1 SumMultiples(std::span<const Multiple> terms) const override {
    std::vector<blst_p1_affine> points;
    std::vector<Limbs<4>> sizes;
    for (const auto& [point, scalar] : terms) {
      for (const int half : {0, 1}) {
        const Limbs<4>& factor = scalar.half[half];
        if (point.IsInfinity() || factor == Limbs<4>{}) continue;
        const bool negative = factor[3] >> 31 != 0;
        points.push_back(
            ToBlst(Affine{half == 0 ? point.x : point.x * Beta(), negative ? -point.y : point.y}));
        sizes.push_back(negative ? Limbs<4>{} - factor : factor);
      }
    }
    if (points.empty()) return G1::Infinity();
    std::vector<const byte*> each_size;
    for (const Limbs<4>& size : sizes) each_size.push_back(reinterpret_cast<const byte*>(&size));
    const blst_p1_affine* const all_points[] = {points.data(), nullptr};
    std::vector<limb_t> scratch(blst_p1s_mult_pippenger_scratch_sizeof(points.size()) /
                                sizeof(limb_t));
    blst_p1 sum;
    blst_p1s_mult_pippenger(&sum, all_points, points.size(), each_size.data(), SignedBits(terms),
                            scratch.data());
    return G1::FromAffine(FromBlst(sum));
  }
};

}  // namespace

const CpuCode& ScalarCode() {
  static constexpr Scalar kCode;
  return kCode;
}

}  // namespace fk20
