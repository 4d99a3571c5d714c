#pragma once

#include <string_view>
#include <variant>

#include "kernels/device/cpu/cpu_code.h"
#include "kernels/device/cpu/packed_claims.h"
#include "kernels/device/cpu/packed_stages.h"
#include "kernels/device/cpu/packed_tile.h"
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
    DecodeInPacks<F>(compressed, points);
  }

  G1 SumMultiples(std::span<const Multiple> terms) const override {
    constexpr size_t kTooFewForBuckets = 2;
    return terms.size() <= kTooFewForBuckets ? ScalarCode().SumMultiples(terms)
                                             : BucketSum<F>::Of(terms);
  }

 private:
  using F = PackedFp<Isa>;

  std::string_view name_;
};

}  // namespace fk20
