#pragma once

#include <algorithm>
#include <string_view>
#include <variant>

#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/cpu/few_multiples.h"
#include "kernels/device/cpu/packed_claims.h"
#include "kernels/device/cpu/packed_pairing.h"
#include "kernels/device/cpu/packed_stages.h"
#include "kernels/device/cpu/packed_tile.h"
#include "kernels/device/cpu/packed_values.h"
#include "kernels/device/cpu/subgroup_batch.h"
#include "kernels/device/cpu/table_stages.h"
#include "kernels/field/packed.h"

namespace fk20 {

// Eight points at a time. `Isa` is Ifma or PortableIfma.
template <typename Isa>
class PackedCode final : public CpuCode {
 public:
  constexpr explicit PackedCode(std::string_view name) : name_(name) {}

  std::string_view name() const override { return name_; }
  uint32_t lanes() const override { return F::kWidth; }

  bool Run(const Stage& stage, ThreadPool& pool) const override {
    const auto run = [&]<typename S>(const S& concrete) {
      if constexpr (requires { RunInPacks<F>(concrete, pool); }) {
        RunInPacks<F>(concrete, pool);
      } else if constexpr (S::kKind == StageKind::kTile) {
        RunTiles<PackedTile<PackedFr<Isa>>>(concrete, pool);
      } else {
        return false;
      }
      return true;
    };
    return std::visit(run, stage);
  }

  void Decode(std::span<const CompressedPoint> compressed, DecodedPoint* points) const override {
    for (size_t first = 0; first < compressed.size(); first += kLanes) {
      CheckSubgroupOfPack<F>(DecompressFrom(first, compressed, points));
    }
  }

  Batch DecodeBatch(std::span<const CompressedPoint> compressed, const Seed& seed,
                    DecodedPoint* points) const override {
    for (size_t first = 0; first < compressed.size(); first += kLanes) {
      for (const DecodedPoint& each : DecompressFrom(first, compressed, points)) {
        if (each.fault != PointFault::kNone) return Batch::kGivenUp;
      }
    }
    if (SubgroupBatch<F>::Holds({points, compressed.size()}, seed)) return Batch::kAllGood;
    for (size_t first = 0; first < compressed.size(); first += kLanes) {
      CheckSubgroupOfPack<F>({points + first, std::min<size_t>(kLanes, compressed.size() - first)});
    }
    return Batch::kHasStrays;
  }

  void SumRows(std::span<const Affine> points, G1* sums) const override {
    if (points.size() == kMostLanes) return ScalarCode().SumRows(points, sums);
    SumRowsInLanes<F>(points, sums);
  }

  G1 SumMultiples(std::span<const Multiple> terms) const override {
    return terms.size() <= kFewMultiples ? SumFewMultiples(terms) : BucketSum<F>::Of(terms);
  }

  void Combine(std::span<const WeightedRow> rows, std::span<Fr> sum) const override {
    if (sum.size() < kLanes) return ScalarCode().Combine(rows, sum);
    CombineInLanes<PackedFr<Isa>>(rows, sum);
  }

  void Interpolate(Fr (&cells)[Tile::kSize], uint32_t l,
                   std::span<const uint32_t> indices) const override {
    if (indices.size() * l < Tile::kSize / 2) return ScalarCode().Interpolate(cells, l, indices);
    const PackedTile<PackedFr<Isa>> tile(cells);
    tile.Interpolate(HostRoots(), l,
                     [&](uint32_t n) { return n < indices.size() ? indices[n] : 0; });
    tile.Unpack();
  }

  void Halve(std::span<Fr> values, const Fr& z) const override {
    if (values.size() / 2 < kLanes) return ScalarCode().Halve(values, z);
    HalveInLanes<PackedFr<Isa>>(values, z);
  }

  bool Cancel(const Pairing& first, const Pairing& second) const override {
    const blst_fp12 product = FinalPower(MillerLoopInLanes<Isa>(first, second)).ToBlst();
    return blst_fp12_is_one(&product);
  }

 private:
  using F = PackedFp<Isa>;

  // The pack that starts at `first`.
  static std::span<DecodedPoint> DecompressFrom(size_t first,
                                                std::span<const CompressedPoint> compressed,
                                                DecodedPoint* points) {
    const size_t count = std::min<size_t>(kLanes, compressed.size() - first);
    DecompressPack<F>(compressed.subspan(first, count), points + first);
    return {points + first, count};
  }

  std::string_view name_;
};

}  // namespace fk20
