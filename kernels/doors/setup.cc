#include "kernels/setup/setup.h"

#include <cerrno>
#include <optional>
#include <utility>

#include "kernels/base/lasting.h"
#include "kernels/setup/trusted_setup.h"

namespace fk20 {
namespace {

using LoadedSetup = absl::StatusOr<std::shared_ptr<const Setup>>;

LoadedSetup Wrap(TrustedSetup::Loaded core) {
  if (!core.ok()) return absl::InvalidArgumentError(core.status().message());
  return (*core)->is_mainnet() ? Setup::Mainnet() : std::make_shared<const Setup>(*std::move(core));
}

}  // namespace

std::shared_ptr<const Setup> Setup::Mainnet() {
  return Lasting([] { return std::make_shared<const Setup>(TrustedSetup::Mainnet()); });
}

LoadedSetup Setup::Load(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  LoadedSetup setup = file ? Read(file.get()) : absl::ErrnoToStatus(errno, "cannot open it");
  if (setup.ok()) return setup;
  return absl::Status(setup.status().code(),
                      Cat("setup file ", path, ": ", setup.status().message()));
}

LoadedSetup Setup::Read(std::FILE* file) {
  const std::optional<std::string> content = ReadRest(file, kLargestSetupFile);
  return content ? Parse(*content) : absl::ErrnoToStatus(errno, "cannot read it");
}

LoadedSetup Setup::Parse(std::string_view content) { return Wrap(TrustedSetup::Parse(content)); }

LoadedSetup Setup::FromPoints(std::string_view g1_monomial, std::string_view g1_lagrange,
                              std::string_view g2_monomial) {
  return Wrap(TrustedSetup::FromPoints(g1_monomial, g1_lagrange, g2_monomial));
}

Setup::Setup(std::vector<blst_p1_affine> g1, std::vector<blst_p2_affine> g2)
    : core_(std::make_shared<const TrustedSetup>(std::move(g1), std::move(g2))) {}

std::span<const blst_p1_affine> Setup::g1() const { return core_->g1(); }
std::span<const blst_p2_affine> Setup::g2() const { return core_->g2(); }
const std::string& Setup::digest() const { return core_->digest(); }
bool Setup::is_mainnet() const { return core_->is_mainnet(); }

}  // namespace fk20
