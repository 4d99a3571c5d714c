// The comb's table, and the stages that build it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/curve/g1.h"
#include "kernels/curve/group_law.h"
#include "kernels/field/field.h"
#include "kernels/stages/comb.h"
#include "kernels/stages/stage.h"

namespace fk20 {

// Term i of MSM j has the point S_i(s_j), the FFT of row i of the setup.
inline constexpr uint32_t kTerms = 2 * kElementsPerBlob;

struct Table {
  Comb comb;
  Affine* entries = nullptr;  // [msm][group][index]

  FK20_HD Affine* EntriesOf(uint32_t msm) const { return entries + msm * comb.entries_per_msm(); }
};

struct CombBase {
  G1 point;
  Affine twice;  // What a sum gains when this base's digit goes from -1 to +1.
};

struct CutTeeth {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "cut teeth";

  Comb comb;
  const G1* terms;  // [msm][l]
  CombBase* bases;  // [msm][tooth][l]

  uint32_t size() const { return kTerms; }

  FK20_HD void operator()(uint32_t term) const {
    CombBase* own = bases + term / comb.l * comb.bases() + term % comb.l;
    G1 point = terms[term];
    FK20_NO_UNROLL
    for (uint32_t tooth = 0; tooth < comb.teeth; ++tooth) {
      if (tooth > 0) point = OneThread::Double(point, comb.steps());
      own[tooth * comb.l] = {point, OneThread::Double(point, 1).ToAffine()};
    }
  }
};

// Each group's first entry: its last base, less all the others.
struct SeedTable {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "seed table";

  Table table;
  const CombBase* bases;

  uint32_t size() const { return table.comb.msms() * table.comb.groups; }

  FK20_HD void operator()(uint32_t index) const {
    const uint32_t msm = index / table.comb.groups;
    const Comb::Group group = table.comb.group(index % table.comb.groups);
    const CombBase* own = bases + msm * table.comb.bases() + group.first_base;
    G1 sum = own[group.bases - 1].point;
    FK20_NO_UNROLL
    for (uint32_t i = 0; i + 1 < group.bases; ++i) sum = sum + Unit::MinusOne() * own[i].point;
    table.EntriesOf(msm)[group.first_entry] = sum.ToAffine();
  }
};

// Fills the entries whose highest set bit is `bit`, by adding twice that base to those before them.
// The additions of a run share one inversion (Montgomery's trick), whose partial products wait in
// the entries that are to be filled.
struct ExtendTable {
  static constexpr auto kKind = StageKind::kThread;
  static constexpr auto kName = "extend table";
  static constexpr uint32_t kLongestRun = 128;

  Table table;
  const CombBase* bases;
  uint32_t bit;

  FK20_HD uint32_t filled() const { return 1U << bit; }
  FK20_HD uint32_t runs() const { return (filled() + kLongestRun - 1) / kLongestRun; }
  // Those that have such entries.
  FK20_HD uint32_t groups() const {
    return bit + 1 < table.comb.least ? table.comb.groups : table.comb.larger;
  }
  uint32_t size() const { return table.comb.msms() * groups() * runs(); }

  FK20_HD uint32_t length() const { return filled() / runs(); }
  // What a run adds, and the entries that it adds it to.
  FK20_HD const Affine& StepOf(uint32_t index) const {
    return bases[MsmOf(index) * table.comb.bases() + GroupOf(index).first_base + bit].twice;
  }
  FK20_HD Affine* EntriesOf(uint32_t index) const {
    return table.EntriesOf(MsmOf(index)) + GroupOf(index).first_entry + index % runs() * length();
  }

  FK20_HD void operator()(uint32_t index) const {
    const uint32_t length = this->length();
    const Affine step = StepOf(index);
    Affine* old = EntriesOf(index);
    Affine* fresh = old + filled();

    Fp product = Fp::One();
    for (uint32_t n = 0; n < length; ++n) {
      fresh[n].x = product;
      product *= Line(old[n], step).run;
    }
    Fp inverse = product.Inverse();
    for (uint32_t n = length; n-- > 0;) {
      const Affine point = old[n];
      const Line line(point, step);
      const Fp slope = line.rise * (inverse * fresh[n].x);
      inverse *= line.run;
      const Fp x = slope.Square() - step.x - point.x;
      fresh[n] =
          line.vertical ? VerticalSum(point, step) : Affine{x, slope * (step.x - x) - step.y};
    }
  }

 private:
  FK20_HD uint32_t MsmOf(uint32_t index) const { return index / runs() / groups(); }
  FK20_HD Comb::Group GroupOf(uint32_t index) const {
    return table.comb.group(index / runs() % groups());
  }

  // Through any two points. Its run is never zero, which would spoil the shared inversion. Only a
  // setup with a very special secret has tangents and vertical lines.
  struct Line {
    Fp rise, run;
    bool vertical;

    FK20_HD Line(const Affine& p, const Affine& q) : rise(p.y - q.y), run(p.x - q.x) {
      if (run.IsZero() && rise.IsZero()) {
        rise = p.x.Square().Times<3>();
        run = p.y + p.y;
      }
      vertical = run.IsZero() || p.IsInfinity() || q.IsInfinity();
      if (vertical) run = Fp::One();
    }
  };

  FK20_HD static Affine VerticalSum(const Affine& p, const Affine& q) {
    if (p.IsInfinity()) return q;
    return q.IsInfinity() ? p : Affine::Infinity();
  }
};

}  // namespace fk20
