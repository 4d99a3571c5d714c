#include "client/formats/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/formats/compression.h"
#include "client/formats/text.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kChunkBytes = 256 << 10;
constexpr size_t kMaxMemberNameBytes = 4096;
constexpr size_t kTarMagicAt = 257;
constexpr std::string_view kTarMagic = "ustar";

// libarchive could tell this itself, but would wait for more than a line of a pipe to do so.
bool IsTar(Input& input) {
  input.PeekLine(kTarMagicAt + kTarMagic.size());
  const std::string_view head = input.PeekSome();  // A member's name may have a line feed in it.
  return head.size() > kTarMagicAt && head.substr(kTarMagicAt).starts_with(kTarMagic) &&
         head.substr(0, kTarMagicAt).find('\0') != head.npos;
}

class Archive {
 public:
  explicit Archive(Input& packed) : packed_(packed) {
    archive_read_support_format_tar(archive_.get());
    archive_read_set_options(archive_.get(), "read_concatenated_archives");
    opened_ = archive_read_open(archive_.get(), this, nullptr, Supply, nullptr) == ARCHIVE_OK;
  }
  Archive(const Archive&) = delete;

  // Null at the end.
  absl::StatusOr<archive_entry*> Next() {
    archive_entry* entry = nullptr;
    const int result = opened_ ? archive_read_next_header(archive_.get(), &entry) : ARCHIVE_FATAL;
    if (result == ARCHIVE_EOF) return nullptr;
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) return entry;
    return Failure();
  }

  absl::Status Read(std::string& buffer) {
    char piece[kChunkBytes];
    const la_ssize_t size = archive_read_data(archive_.get(), piece, sizeof piece);
    if (size < 0) return Failure();
    buffer.append(piece, size);
    return packed_.status();
  }

 private:
  static la_ssize_t Supply(archive*, void* self, const void** bytes) {
    Input& packed = static_cast<Archive*>(self)->packed_;
    const std::string_view piece = packed.PeekSome();
    packed.Skip(piece.size());
    *bytes = piece.data();
    return piece.size();
  }

  absl::Status Failure() const {
    return FirstCause(packed_,
                      BadInput("the tar data is damaged or truncated: %s",
                               absl::NullSafeStringView(archive_error_string(archive_.get()))));
  }

  Input& packed_;
  const std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  bool opened_ = false;
};

// Below `folder`, whatever the entry says. Empty for a hidden file.
std::string MemberPath(const std::string& folder, archive_entry* entry) {
  std::vector<std::string_view> parts;
  if (!folder.empty()) parts.push_back(folder);
  const std::string_view path = absl::NullSafeStringView(archive_entry_pathname(entry));
  for (const std::string_view part : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (part == "." || part == "..") continue;
    if (part.starts_with('.')) return "";
    parts.push_back(part);
  }
  return parts.empty() ? "unnamed" : Printable(absl::StrJoin(parts, "/"));
}

class Unpacker {
 public:
  Unpacker(std::string_view name, const ArchiveVisitor& visitor) : name_(name), visitor_(visitor) {}

  absl::Status Visit(const std::string& member, Input& input, int depth, bool is_as_named = true) {
    const std::string_view name = member.empty() ? name_ : member;
    const bool is_tar = IsTar(input);
    std::optional<Input> content =
        is_tar ? std::nullopt : Decompressed(input, is_as_named && name.ends_with("snappy"));
    if (!is_tar && !content) return visitor_.on_file(member, input);
    if (depth == kMaxPackingDepth) {
      return Refuse(member, BadInput("it is packed more than %d times", kMaxPackingDepth));
    }
    if (content) return Visit(member, *content, depth + 1, /*is_as_named=*/false);
    Archive archive(input);
    return VisitEntries(member, input, archive, depth);
  }

 private:
  absl::Status VisitEntries(const std::string& folder, Input& packed, Archive& archive, int depth) {
    for (size_t files = 0;;) {
      const absl::StatusOr<archive_entry*> entry = archive.Next();
      if (!entry.ok()) return Named(entry.status());
      if (!*entry) {
        if (!packed.status().ok()) return Named(packed.status());
        return files > 0 ? absl::OkStatus() : Named(BadInput("the archive holds no files"));
      }
      const std::string member = MemberPath(folder, *entry);
      if (member.size() > kMaxMemberNameBytes) {
        return Named(
            BadInput("a member's name is over the limit of %d bytes", kMaxMemberNameBytes));
      }
      if (member.empty() || archive_entry_filetype(*entry) == AE_IFDIR) continue;
      if (archive_entry_filetype(*entry) != AE_IFREG || archive_entry_hardlink(*entry)) {
        visitor_.on_special(member);
        continue;
      }
      ++files;
      Input content([&](std::string& buffer) { return archive.Read(buffer); },
                    archive_entry_size(*entry));
      FK20_RETURN_IF_ERROR(Visit(member, content, depth + 1));
    }
  }

  // The visitor gets a file that fails, so that it can name it and go on to the next.
  absl::Status Refuse(const std::string& member, absl::Status cause) {
    Input failing = Input::Failing(std::move(cause));
    return visitor_.on_file(member, failing);
  }

  absl::Status Named(const absl::Status& status) const {
    return BadInput("%s: %s", name_, status.message());
  }

  const std::string_view name_;
  const ArchiveVisitor& visitor_;
};

}  // namespace

absl::Status ForEachMember(std::string_view name, Input& input, const ArchiveVisitor& visitor) {
  return Unpacker(name, visitor).Visit("", input, 0);
}

}  // namespace fk20::formats
