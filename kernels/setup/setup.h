// The trusted setup: powers of a secret, in both groups. This is the door to trusted_setup.h, in
// Abseil's types.
#pragma once

#include <blst.h>

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace fk20 {

class TrustedSetup;

// Immutable, so any thread may use it.
class Setup {
 public:
  // The output of the Ethereum KZG ceremony, which is embedded in the binary.
  static std::shared_ptr<const Setup> Mainnet();

  // Reads c-kzg's text form or the specification's JSON, and checks that the points are in their
  // subgroups and are successive powers of one secret. An error names the file, the line or
  // section, and the cause.
  static absl::StatusOr<std::shared_ptr<const Setup>> Load(const std::string& path);

  // The same for the rest of an open file, for a file's content, and for packed compressed points.
  // Mainnet's are recognised, which spares the checks.
  static absl::StatusOr<std::shared_ptr<const Setup>> Read(std::FILE* file);
  static absl::StatusOr<std::shared_ptr<const Setup>> Parse(std::string_view content);
  static absl::StatusOr<std::shared_ptr<const Setup>> FromPoints(std::string_view g1_monomial,
                                                                 std::string_view g1_lagrange,
                                                                 std::string_view g2_monomial);

  // Takes the points on trust.
  Setup(std::vector<blst_p1_affine> g1, std::vector<blst_p2_affine> g2);
  explicit Setup(std::shared_ptr<const TrustedSetup> core) : core_(std::move(core)) {}

  // [τ^i] in G1 for i < 4096, and in G2 for i <= 64.
  std::span<const blst_p1_affine> g1() const;
  std::span<const blst_p2_affine> g2() const;

  // SHA-256 of the compressed G1 points, then the compressed G2 points: 32 bytes.
  const std::string& digest() const;
  bool is_mainnet() const;

  const std::shared_ptr<const TrustedSetup>& core() const { return core_; }

 private:
  std::shared_ptr<const TrustedSetup> core_;
};

}  // namespace fk20
