#include "kernels/setup/trusted_setup.h"

#include <type_traits>
#include <utility>

#include "kernels/base/bytes.h"
#include "kernels/base/hash.h"
#include "kernels/base/lasting.h"
#include "kernels/base/spec.h"
#include "kernels/base/thread_pool.h"
#include "kernels/setup/consistency.h"
#include "kernels/setup/mainnet_bases.h"
#include "kernels/setup/mainnet_points.h"
#include "kernels/setup/setup_file.h"

namespace fk20 {
namespace {

constexpr std::string_view kMainnetDigest =
    "bfe6bde32861347be66bd8af2f1be07c541971b46eb485cfa403eb1a2e846695";

// What is wrong with the point, or null.
template <typename Point>
const char* DecodeSetupPoint(std::string_view compressed, Point& point) {
  constexpr const char *kBad = "is not a point on the curve", *kOutside = "is not in the subgroup";
  if constexpr (std::is_same_v<Point, blst_p1_affine>) {
    if (blst_p1_uncompress(&point, Unsigned8(compressed)) != BLST_SUCCESS) return kBad;
    return blst_p1_affine_in_g1(&point) ? nullptr : kOutside;
  } else {
    if (blst_p2_uncompress(&point, Unsigned8(compressed)) != BLST_SUCCESS) return kBad;
    if (blst_p2_affine_is_inf(&point)) return "is infinity, so the secret is zero";
    return blst_p2_affine_in_g2(&point) ? nullptr : kOutside;
  }
}

template <typename Point>
Result<std::vector<Point>> DecodeSection(const SetupSection& section, ThreadPool& pool) {
  std::vector<Point> points(section.size());
  std::vector<const char*> faults(points.size());
  pool.ForEach(points.size(),
               [&](size_t i) { faults[i] = DecodeSetupPoint(section[i], points[i]); });
  for (size_t i = 0; i < points.size(); ++i) {
    if (faults[i] != nullptr) return Invalid(section.Where(i), " ", faults[i]);
  }
  return points;
}

TrustedSetup::Loaded CheckSetup(const SetupFile& file) {
  const std::string lagrange_digest = Sha256({file.lagrange.points});
  if (ToHex(Sha256({file.monomial.points, file.g2.points})) == kMainnetDigest &&
      (file.lagrange.points.empty() || ToHex(lagrange_digest) == kMainnetLagrangeDigest)) {
    return TrustedSetup::Mainnet();
  }
  ThreadPool pool;
  FK20_ASSIGN_OR_RETURN(auto g2, DecodeSection<blst_p2_affine>(file.g2, pool));
  FK20_ASSIGN_OR_RETURN(auto g1, DecodeSection<blst_p1_affine>(file.monomial, pool));
  FK20_ASSIGN_OR_RETURN(const auto lagrange, DecodeSection<blst_p1_affine>(file.lagrange, pool));
  auto setup = std::make_shared<const TrustedSetup>(std::move(g1), std::move(g2));
  const Seed seed = Seed::FromTranscript(setup->digest() + lagrange_digest);
  FK20_RETURN_IF_ERROR(CheckConsistency(*setup, lagrange, seed));
  return setup;
}

template <typename Point, size_t kCount>
std::vector<Point> ReadEmbedded(const char (&hex)[kCount][193],
                                BLST_ERROR (*read)(Point*, const uint8_t*)) {
  std::vector<Point> points(kCount);
  for (size_t i = 0; i < kCount; ++i) {
    Require(read(&points[i], Unsigned8(FromHex(hex[i]).value())) == BLST_SUCCESS);
  }
  return points;
}

}  // namespace

std::shared_ptr<const TrustedSetup> TrustedSetup::Mainnet() {
  return Lasting([] {
    return std::make_shared<const TrustedSetup>(ReadEmbedded(kMainnetG1, blst_p1_deserialize),
                                                ReadEmbedded(kMainnetG2, blst_p2_uncompress));
  });
}

TrustedSetup::Loaded TrustedSetup::Parse(std::string_view content) {
  if (content.size() > kLargestSetupFile) {
    return Invalid("the file is larger than the limit of ", kLargestSetupFile >> 20, " MiB");
  }
  FK20_ASSIGN_OR_RETURN(const SetupFile file, ParseSetupFile(content));
  return CheckSetup(file);
}

TrustedSetup::Loaded TrustedSetup::FromPoints(std::string_view g1_monomial,
                                              std::string_view g1_lagrange,
                                              std::string_view g2_monomial) {
  FK20_ASSIGN_OR_RETURN(const SetupFile file,
                        SetupFromSections({g1_lagrange, g2_monomial, g1_monomial}));
  return CheckSetup(file);
}

TrustedSetup::TrustedSetup(std::vector<blst_p1_affine> g1, std::vector<blst_p2_affine> g2)
    : g1_(std::move(g1)), g2_(std::move(g2)) {
  std::string compressed((g1_.size() + 2 * g2_.size()) * kBytesPerPoint, '\0');
  auto* next = reinterpret_cast<uint8_t*>(compressed.data());
  for (const blst_p1_affine& point : g1_) {
    blst_p1_affine_compress(std::exchange(next, next + kBytesPerPoint), &point);
  }
  for (const blst_p2_affine& point : g2_) {
    blst_p2_affine_compress(std::exchange(next, next + 2 * kBytesPerPoint), &point);
  }
  digest_ = Sha256({compressed});

  const auto prepare = [&](size_t l) {
    if (l < g2_.size()) lines_[l] = LinesOf(g2_[l]);
  };
  for (const size_t l : {0, 1}) prepare(l);
  for (const size_t l : kCellSizes) prepare(l);
}

std::vector<blst_p1_affine> TrustedSetup::EmbeddedBases(size_t l) const {
  if (l != kDefaultCellSize || !is_mainnet()) return {};
  return ReadEmbedded(kMainnetBases, blst_p1_deserialize);
}

bool TrustedSetup::is_mainnet() const { return ToHex(digest_) == kMainnetDigest; }

}  // namespace fk20
