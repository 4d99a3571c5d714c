// What the stages have in common. A stage is a plain struct: its arguments, and the work on one
// item. Items are independent, so a device may run them in any order. Pointers are to the device's
// memory.
//
// The notation of docs/algorithm.md holds throughout. A cell has l elements, and k = 4096 / l. A
// blob's polynomial is the sum over i < l of X^i P_i(X^l), where "row" P_i has k coefficients. Cell
// j < 2k lies on the roots of X^l - s_j, so its "remainder" by that has the coefficients P_i(s_j).
#pragma once

#include <cstdint>

#include "kernels/base/host_device.h"
#include "kernels/base/spec.h"

namespace fk20 {

enum class StageKind : uint8_t {
  // operator()(i) for i < size().
  kThread,
  // operator()(tile, i) for i < size(), each with a Tile, or the like, to work in.
  kTile,
  // Run<Law>(row, column) over extent(), where the device picks the group law: OneThread, or one of
  // the stage's kLaws. The items of one row make the same sequence of calls to it, and no warp
  // spans two rows. With TensorThread, a warp's spare threads repeat its last item.
  kPoint,
};

struct Laws {
  bool team = false, tensor = false;
};

struct Extent {
  uint32_t rows, columns;

  uint32_t items() const { return rows * columns; }
};

// Two stages of points in one launch: the rows of the first, and then those of the second.
template <typename First, typename Second>
struct SideBySide {
  First first;
  Second second;

  FK20_HD Extent extent() const {
    const Extent a = first.extent(), b = second.extent();
    return {a.rows + b.rows, a.columns < b.columns ? b.columns : a.columns};
  }

  template <typename Law>
  FK20_HD void Run(uint32_t row, uint32_t column) const {
    const Extent a = first.extent(), b = second.extent();
    if (row < a.rows) {
      if (column < a.columns) first.template Run<Law>(row, column);
    } else if (column < b.columns) {
      second.template Run<Law>(row - a.rows, column);
    }
  }
};

struct Geometry {
  uint32_t l, k;

  static constexpr Geometry ForCellSize(uint32_t l) { return {l, kElementsPerBlob / l}; }

  // Memory holds entry b of row i at b l + i. This is where, if the rows came one after another,
  // number `position` would be.
  FK20_HD uint32_t FromRowOrder(uint32_t position) const { return position % k * l + position / k; }
};

}  // namespace fk20
