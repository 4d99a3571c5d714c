// The trusted setup: powers of a secret, in both groups.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/base/blst_api.h"
#include "kernels/base/status.h"
#include "kernels/curve/miller.h"

namespace fk20 {

// Ten times the size of the mainnet setup.
inline constexpr size_t kLargestSetupFile = size_t{8} << 20;

// Immutable, so any thread may use it.
class TrustedSetup {
 public:
  using Loaded = Result<std::shared_ptr<const TrustedSetup>>;

  // The output of the Ethereum KZG ceremony, which is embedded in the binary.
  static std::shared_ptr<const TrustedSetup> Mainnet();

  // These take c-kzg's text form or the specification's JSON, and packed compressed points. They
  // check that the points are in their subgroups and are successive powers of one secret, unless
  // they are mainnet's. An error names the line or section, and the cause.
  static Loaded Parse(std::string_view content);
  static Loaded FromPoints(std::string_view g1_monomial, std::string_view g1_lagrange,
                           std::string_view g2_monomial);

  // Takes the points on trust.
  TrustedSetup(std::vector<blst_p1_affine> g1, std::vector<blst_p2_affine> g2);

  // [τ^i] in G1 for i < 4096, and in G2 for i <= 64.
  std::span<const blst_p1_affine> g1() const { return g1_; }
  std::span<const blst_p2_affine> g2() const { return g2_; }
  // Those of [τ^l], where l is 0, 1 or one of kCellSizes.
  const Lines& lines(size_t l) const { return lines_.at(l); }
  // FK20's bases at cell size l, as [cell][l], which take a second to compute. Empty but for
  // mainnet's, at Ethereum's size.
  std::vector<blst_p1_affine> EmbeddedBases(size_t l) const;

  // SHA-256 of the compressed G1 points, then the compressed G2 points: 32 bytes.
  const std::string& digest() const { return digest_; }
  bool is_mainnet() const;

 private:
  std::vector<blst_p1_affine> g1_;
  std::vector<blst_p2_affine> g2_;
  std::map<size_t, Lines> lines_;
  std::string digest_;
};

}  // namespace fk20
