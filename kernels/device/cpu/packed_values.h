// Verification's work on scalars, in lanes. F is a PackedFr.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/device/cpu/cpu_code.h"
#include "kernels/ntt/roots.h"

FK20_BEGIN_FLAT
namespace fk20 {

// As CpuCode::Combine, for a whole number of packs.
template <typename F>
void CombineInLanes(std::span<const WeightedRow> rows, std::span<Fr> sum) {
  F::Run([&]() FK20_FLAT_LAMBDA {
    for (size_t first = 0; first < sum.size(); first += F::kWidth) {
      F total = F::Zero();
      for (const WeightedRow& row : rows) {
        const F values = F::Load([&](int lane) -> const Fr& { return row.values[first + lane]; });
        total = (total + values.TimesReduced(F(row.weight).Carried())).Reduced();
      }
      total.Store([&](int lane) -> Fr& { return sum[first + lane]; });
    }
  });
}

// As CpuCode::Halve, for an even number of packs.
template <typename F>
void HalveInLanes(std::span<Fr> values, const Fr& z) {
  const std::span<const Fr> inverses = InverseRoots();
  F::Run([&]() FK20_FLAT_LAMBDA {
    const F point = F(z).Carried();
    for (size_t first = 0; first < values.size() / 2; first += F::kWidth) {
      const auto every_other = [&](const Fr* from) FK20_FLAT_LAMBDA {
        return F::Load([&](int lane) -> const Fr& { return from[2 * (first + lane)]; });
      };
      const F a = every_other(values.data()), b = every_other(values.data() + 1);
      const F odd = (a - b).TimesReduced(every_other(inverses.data()).Carried());
      (a + b + odd.TimesReduced(point)).Store([&](int lane) -> Fr& {
        return values[first + lane];
      });
    }
  });
}

}  // namespace fk20
FK20_END_FLAT
