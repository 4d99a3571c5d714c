#include "client/cli/sources.h"

#include "absl/strings/str_cat.h"
#include "client/formats/archive.h"
#include "kernels/status_macros.h"

namespace fk20::cli {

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
      return visited = visitor.on_file(source, content);
    };
    const auto on_special = [&](const std::string& member) {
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
