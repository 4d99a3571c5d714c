#include "client/cli/input/sources.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/formats/archive.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

// What archivers keep beside their blobs, and whose it is.
constexpr std::pair<const char*, std::string_view> kBookkeeping[] = {
    {"[0-9]*-[0-9]*_index.dat", "Teku's index"},
    {"lockfile", "blob-archiver's lock"},
    {"backfill_processes", "blob-archiver's record of its backfills"},
};

std::string_view BookkeepingAt(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  for (const auto& [pattern, whose] : kBookkeeping) {
    if (fnmatch(pattern, name.c_str(), 0) == 0) return whose;
  }
  return "";
}

}  // namespace

bool IsExcluded(std::string_view path, std::span<const std::string> patterns) {
  return std::ranges::any_of(patterns, [&](std::string_view given) {
    const std::string pattern(absl::StripSuffix(given, "/")), whole(path);
    for (size_t at = 0; fnmatch(pattern.c_str(), &whole[at], FNM_LEADING_DIR) != 0;) {
      at = whole.find('/', at) + 1;
      if (at == 0) return false;
    }
    return true;
  });
}

absl::Status ForEachSource(std::span<const File> files, const SourceVisitor& visitor) {
  FileOpener opener(files, visitor.hooks);
  for (const File& file : files) {
    formats::Input input = opener.Next();
    const std::string name = DisplayName(file.path);
    const auto name_of = [&](const std::string& member) {
      return member.empty() ? name : DisplayName(absl::StrCat(name, "/", member));
    };
    absl::Status visited;
    const auto on_file = [&](const std::string& member, formats::Input& content) {
      const InputFile source{
          .name = name_of(member),
          .relative_path = absl::StrCat(file.relative_path, member.empty() ? "" : "/", member),
          .is_one_of_many = file.in_folder || files.size() > 1 || !member.empty(),
          .is_pipe = !file.size && member.empty()};
      if (IsExcluded(source.relative_path, visitor.exclude)) return absl::OkStatus();
      const std::string_view bookkeeping = BookkeepingAt(source.relative_path);
      if (bookkeeping.empty() || !source.is_one_of_many) {
        return visited = visitor.on_file(source, content);
      }
      visitor.on_warning(
          absl::StrCat(source.name, ": it is ", bookkeeping, ", and is passed over"));
      return absl::OkStatus();
    };
    const auto on_special = [&](const std::string& member) {
      if (IsExcluded(member, visitor.exclude)) return;
      visitor.on_warning(
          absl::StrCat(name_of(member), ": it is a link or a device, and is left out"));
    };
    const absl::Status status =
        file.status.ok() ? formats::ForEachMember(name, input, {on_file, on_special}) : file.status;
    FK20_RETURN_IF_ERROR(visited);
    if (!status.ok()) FK20_RETURN_IF_ERROR(visitor.on_error(status));
  }
  return absl::OkStatus();
}

}  // namespace fk20::cli
