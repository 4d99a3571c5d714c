#include "kernels/setup/setup.h"

#include <cerrno>
#include <cstdio>
#include <type_traits>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "kernels/base/host_cpu.h"
#include "kernels/base/thread_pool.h"
#include "kernels/hash.h"
#include "kernels/setup/consistency.h"
#include "kernels/setup/setup_file.h"
#include "kernels/spec.h"
#include "kernels/status_macros.h"

asm(R"(
  .pushsection .rodata
fk20_mainnet_setup:
  .incbin "kernels/setup/mainnet.txt"
  .byte 0
  .popsection
)");
extern "C" [[gnu::visibility("hidden")]] const char fk20_mainnet_setup[];

namespace fk20 {
namespace {

constexpr std::string_view kMainnetDigest =
    "bfe6bde32861347be66bd8af2f1be07c541971b46eb485cfa403eb1a2e846695";

enum class Trust : uint8_t { kTrusted, kUntrusted };

// What is wrong with the point, or null.
template <typename Point>
const char* DecodePoint(const std::string& compressed, Trust trust, Point& point) {
  const auto* bytes = reinterpret_cast<const byte*>(compressed.data());
  constexpr const char *kBad = "is not a point on the curve", *kOutside = "is not in the subgroup";
  if constexpr (std::is_same_v<Point, blst_p1_affine>) {
    if (blst_p1_uncompress(&point, bytes) != BLST_SUCCESS) return kBad;
    return trust == Trust::kTrusted || blst_p1_affine_in_g1(&point) ? nullptr : kOutside;
  } else {
    if (blst_p2_uncompress(&point, bytes) != BLST_SUCCESS) return kBad;
    if (blst_p2_affine_is_inf(&point)) return "is infinity, so the secret is zero";
    return trust == Trust::kTrusted || blst_p2_affine_in_g2(&point) ? nullptr : kOutside;
  }
}

template <typename Point>
absl::StatusOr<std::vector<Point>> DecodeSection(const SetupSection& section, Trust trust,
                                                 ThreadPool& pool) {
  std::vector<Point> points(section.points.size());
  std::vector<const char*> faults(points.size());
  pool.ForEach(points.size(),
               [&](size_t i) { faults[i] = DecodePoint(section.points[i], trust, points[i]); });
  for (size_t i = 0; i < points.size(); ++i) {
    if (faults[i] != nullptr) {
      return absl::InvalidArgumentError(absl::StrCat(section.Where(i), " ", faults[i]));
    }
  }
  return points;
}

absl::StatusOr<std::shared_ptr<const Setup>> Decode(const SetupFile& file, Trust trust) {
  ThreadPool pool;
  FK20_ASSIGN_OR_RETURN(auto g2, DecodeSection<blst_p2_affine>(file.g2, trust, pool));
  FK20_ASSIGN_OR_RETURN(auto g1, DecodeSection<blst_p1_affine>(file.monomial, trust, pool));
  auto setup = std::make_shared<const Setup>(std::move(g1), std::move(g2));
  if (trust == Trust::kUntrusted) {
    FK20_ASSIGN_OR_RETURN(const auto lagrange,
                          DecodeSection<blst_p1_affine>(file.lagrange, trust, pool));
    FK20_RETURN_IF_ERROR(CheckConsistency(*setup, lagrange));
  }
  return setup;
}

const SetupFile& MainnetFile() {
  static const auto& file = *new auto(ParseSetupFile(fk20_mainnet_setup).value());
  return file;
}

absl::StatusOr<std::shared_ptr<const Setup>> Check(const SetupFile& file) {
  FK20_RETURN_IF_ERROR(CheckHostCpu());
  const auto is_mainnets = [&](SetupSection SetupFile::* section) {
    const std::vector<std::string>& points = (file.*section).points;
    return points.empty() || points == (MainnetFile().*section).points;
  };
  if (is_mainnets(&SetupFile::monomial) && is_mainnets(&SetupFile::lagrange) &&
      is_mainnets(&SetupFile::g2)) {
    return Setup::Mainnet();
  }
  return Decode(file, Trust::kUntrusted);
}

}  // namespace

std::shared_ptr<const Setup> Setup::Mainnet() {
  static const auto& setup = *new auto(Decode(MainnetFile(), Trust::kTrusted).value());
  return setup;
}

absl::StatusOr<std::shared_ptr<const Setup>> Setup::Load(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  auto setup = file ? Read(file.get()) : absl::ErrnoToStatus(errno, "cannot open it");
  if (setup.ok()) return setup;
  return absl::Status(setup.status().code(),
                      absl::StrCat("setup file ", path, ": ", setup.status().message()));
}

absl::StatusOr<std::shared_ptr<const Setup>> Setup::Read(std::FILE* file) {
  std::string content;
  char buffer[1 << 14];
  while (const size_t count = std::fread(buffer, 1, sizeof(buffer), file)) {
    if (content.append(buffer, count).size() > kLargestSetupFile) break;
  }
  if (std::ferror(file) != 0) return absl::ErrnoToStatus(errno, "cannot read it");
  return Parse(content);
}

absl::StatusOr<std::shared_ptr<const Setup>> Setup::Parse(std::string_view content) {
  if (content.size() > kLargestSetupFile) {
    return absl::InvalidArgumentError(
        absl::StrCat("the file is larger than the limit of ", kLargestSetupFile >> 20, " MiB"));
  }
  FK20_ASSIGN_OR_RETURN(const SetupFile file, ParseSetupFile(content));
  return Check(file);
}

absl::StatusOr<std::shared_ptr<const Setup>> Setup::FromPoints(std::string_view g1_monomial,
                                                               std::string_view g1_lagrange,
                                                               std::string_view g2_monomial) {
  FK20_ASSIGN_OR_RETURN(const SetupFile file,
                        SplitSetupPoints({g1_lagrange, g2_monomial, g1_monomial}));
  return Check(file);
}

Setup::Setup(std::vector<blst_p1_affine> g1, std::vector<blst_p2_affine> g2)
    : g1_(std::move(g1)), g2_(std::move(g2)) {
  std::string compressed((g1_.size() + 2 * g2_.size()) * kBytesPerPoint, '\0');
  auto* next = reinterpret_cast<byte*>(compressed.data());
  for (const blst_p1_affine& point : g1_) {
    blst_p1_affine_compress(std::exchange(next, next + kBytesPerPoint), &point);
  }
  for (const blst_p2_affine& point : g2_) {
    blst_p2_affine_compress(std::exchange(next, next + 2 * kBytesPerPoint), &point);
  }
  digest_ = Sha256({compressed});
}

bool Setup::is_mainnet() const { return absl::BytesToHexString(digest_) == kMainnetDigest; }

}  // namespace fk20
