#include "kernels/engine/prove/comb_choice.h"

#include <algorithm>

#include "kernels/base/text.h"

namespace fk20 {
namespace {

// Twice the memory would save 2% more, and three such tables would not fit a card of 80 GB.
constexpr size_t kMostBytes = size_t{24} << 30, kMostBytesForFirst = size_t{27} << 30;
constexpr uint32_t kMostTeeth = 16, kSmallestGroup = 4, kLargestGroup = 24;

Comb QuickestComb(uint32_t l, size_t budget_bytes) {
  std::vector<Comb> combs;
  for (uint32_t teeth = std::max(32 / l, 1U); teeth <= kMostTeeth; teeth *= 2) {
    for (uint32_t groups = l * teeth / kLargestGroup + 1; groups <= l * teeth / kSmallestGroup;
         ++groups) {
      const Comb comb(l, teeth, groups);
      if (comb.table_bytes() <= budget_bytes) combs.push_back(comb);
    }
  }
  return std::ranges::min(combs, {}, ProductsPerBlob);
}

}  // namespace

double ProductsPerBlob(const Comb& comb) {
  // A step's first entry is free. Then its sum changes coordinates, and meets a doubled total.
  constexpr double kProductsPerPick = 9.1, kProductsPerStep = 12.5;
  return comb.msms() * comb.steps() * (comb.picks() * kProductsPerPick + kProductsPerStep);
}

Result<std::vector<Comb>> ChooseCombs(std::span<const uint32_t> cell_sizes, size_t budget_bytes) {
  const size_t tables = cell_sizes.size();
  if (budget_bytes < tables * kLeastTableBytes) {
    return Invalid("the tables need at least ", tables * kLeastTableBytes >> 20, " MiB, and have ",
                   budget_bytes >> 20);
  }
  std::vector<Comb> combs(tables);
  for (size_t i = tables; i-- > 0;) {
    const size_t most = i == 0 ? kMostBytesForFirst : kMostBytes;
    combs[i] = QuickestComb(cell_sizes[i], std::min(budget_bytes / (i + 1), most));
    budget_bytes -= combs[i].table_bytes();
  }
  return combs;
}

}  // namespace fk20
