// One point at a time, on blst.
#include <algorithm>
#include <type_traits>
#include <variant>
#include <vector>

#include "kernels/base/blst_api.h"
#include "kernels/base/bytes.h"
#include "kernels/curve/blst_interop.h"
#include "kernels/device/cpu/affine_fold.h"
#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/cpu/few_multiples.h"
#include "kernels/device/cpu/lone_fp.h"
#include "kernels/device/cpu/many_multiples.h"
#include "kernels/device/cpu/scalar_tile.h"
#include "kernels/device/cpu/subgroup_batch.h"
#include "kernels/device/cpu/table_stages.h"
#include "kernels/ntt/roots.h"

namespace fk20 {
namespace {

void RunFold(const FoldPoints& stage, ThreadPool& pool) {
  const std::vector<uint32_t> left = FoldAffinePoints<LoneFp>(stage, pool);
  pool.ForEach(left.size(), [&](uint32_t n) { stage.Run<OneThread>(0, left[n]); });
}

class Scalar final : public CpuCode {
 public:
  std::string_view name() const override { return "scalar"; }
  uint32_t lanes() const override { return 1; }

  bool Run(const Stage& stage, ThreadPool& pool) const override {
    const auto run = [&]<typename S>(const S& concrete) {
      if constexpr (std::is_same_v<S, FoldPoints>) {
        RunFold(concrete, pool);
      } else if constexpr (std::is_same_v<S, SumTableEntries>) {
        RunInPacks<LoneFp>(concrete, pool);
      } else if constexpr (S::kKind == StageKind::kTile) {
        RunTiles<ScalarTile>(concrete, pool);
      } else {
        return false;
      }
      return true;
    };
    return std::visit(run, stage);
  }

  // blst has shorter chains, but does not say as much about a bad point.
  void Decode(std::span<const CompressedPoint> compressed, DecodedPoint* points) const override {
    for (const CompressedPoint& bytes : compressed) {
      DecodedPoint& decoded = *points++;
      blst_p1_affine point = {};
      const bool good =
          blst_p1_uncompress(&point, reinterpret_cast<const uint8_t*>(&bytes)) == BLST_SUCCESS &&
          blst_p1_affine_in_g1(&point);
      decoded.point = FromBlst(point);
      decoded.fault = good ? PointFault::kNone : fk20::Decode<OneThread>(bytes, decoded.point);
    }
  }

  Batch DecodeBatch(std::span<const CompressedPoint> compressed, const Seed& seed,
                    DecodedPoint* points) const override {
    for (size_t i = 0; i < compressed.size(); ++i) {
      blst_p1_affine point;
      if (blst_p1_uncompress(&point, Unsigned8(BytesOf(&compressed[i]))) != BLST_SUCCESS)
        return Batch::kGivenUp;
      points[i] = {FromBlst(point), PointFault::kNone};
    }
    if (AreAllInSubgroup({points, compressed.size()}, seed)) return Batch::kAllGood;
    for (DecodedPoint& each : std::span(points, compressed.size())) {
      const blst_p1_affine point = ToBlst(each.point);
      if (!blst_p1_affine_in_g1(&point)) each.fault = PointFault::kOutsideSubgroup;
    }
    return Batch::kHasStrays;
  }

  void SumRows(std::span<const Affine> points, G1* sums) const override {
    const size_t length = points.size() / kMostLanes;
    for (size_t row = 0; row < kMostLanes; ++row) {
      const blst_p1_affine* const own[] = {
          reinterpret_cast<const blst_p1_affine*>(&points[row * length]), nullptr};
      blst_p1 sum;
      blst_p1s_add(&sum, own, length);
      sums[row] = ToG1(sum);
    }
  }

  G1 SumMultiples(std::span<const Multiple> terms) const override {
    return terms.size() <= kFewMultiples ? SumFewMultiples(terms) : SumManyMultiples(terms);
  }

  void Combine(std::span<const WeightedRow> rows, std::span<Fr> sum) const override {
    std::ranges::fill(sum, Fr::Zero());
    for (const auto& [weight, values] : rows) {
      for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * values[i];
    }
  }

  void Interpolate(Fr (&cells)[Tile::kSize], uint32_t l,
                   std::span<const uint32_t> indices) const override {
    ScalarTile(cells, indices.size() * l).Interpolate(HostRoots(), l, [&](uint32_t n) {
      return indices[n];
    });
  }

  // With the values a and b at x and -x, that at x^2 is a + b + z (a - b)/x.
  void Halve(std::span<Fr> values, const Fr& z) const override {
    const std::span<const Fr> inverses = InverseRoots();
    for (size_t t = 0; t < values.size() / 2; ++t) {
      const Fr &a = values[2 * t], &b = values[2 * t + 1];
      values[t] = a + b + (a - b) * inverses[2 * t] * z;
    }
  }

  bool Cancel(const Pairing& first, const Pairing& second) const override {
    blst_fp12 product = JointMillerLoop(first, second);
    blst_final_exp(&product, &product);
    return blst_fp12_is_one(&product);
  }
};

}  // namespace

const CpuCode& ScalarCode() {
  static constexpr Scalar kCode;
  return kCode;
}

}  // namespace fk20
