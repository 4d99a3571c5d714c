#include "client/formats/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/formats/record.h"
#include "kernels/status_macros.h"

namespace fk20::formats {
namespace {

constexpr size_t kChunkBytes = 256 << 10;
constexpr size_t kTarMagicAt = 257;
constexpr std::string_view kTarMagic = "ustar";

enum class Packing : uint8_t { kNone, kGzip, kZstd, kXz, kTar };

// libarchive could tell these itself, but would wait for more than a line of a pipe to do so.
Packing PackingOf(Input& input) {
  constexpr std::pair<std::string_view, Packing> kMagics[] = {
      {"\x1f\x8b\x08", Packing::kGzip},
      {"\x28\xb5\x2f\xfd", Packing::kZstd},
      {"\x50\x2a\x4d\x18", Packing::kZstd},  // A skippable frame, which pzstd begins with.
      {"\xfd\x37\x7a\x58\x5a", Packing::kXz}};
  const std::string_view head = input.PeekLine(kTarMagicAt + kTarMagic.size());
  if (head.size() > kTarMagicAt && head.substr(kTarMagicAt) == kTarMagic &&
      head.find('\0') != head.npos) {
    return Packing::kTar;
  }
  for (const auto& [magic, packing] : kMagics) {
    if (!head.starts_with(magic)) continue;
    // A blob may begin with any of these, but compressed bytes are not 4096 field elements.
    const std::string_view blob = input.Peek(kBytesPerBlob);
    return blob.size() == kBytesPerBlob && !FindBadElement(blob) ? Packing::kNone : packing;
  }
  return Packing::kNone;
}

// libarchive does not check gzip's CRC, and a flipped bit would then pass for another blob.
class Gunzip {
 public:
  explicit Gunzip(Input& packed) : packed_(packed) { inflateInit2(&stream_, 16 + MAX_WBITS); }
  Gunzip(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  absl::Status Read(std::string& buffer) {
    const size_t before = buffer.size();
    buffer.resize(before + kChunkBytes);
    stream_.next_out = reinterpret_cast<Bytef*>(&buffer[before]);
    stream_.avail_out = kChunkBytes;
    const absl::Status status = Inflate();
    buffer.erase(before + kChunkBytes - stream_.avail_out);
    return FirstCause(packed_, status);
  }

 private:
  // Several gzip files may follow each other, and zeros may pad the last.
  absl::Status Inflate() {
    while (stream_.avail_out == kChunkBytes) {
      while (ended_ && packed_.Peek(1).starts_with('\0')) packed_.Skip(1);
      const std::string_view bytes = packed_.PeekSome().substr(0, kChunkBytes);
      if (ended_ && bytes.empty()) break;
      if (ended_) inflateReset(&stream_);
      stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
      stream_.avail_in = bytes.size();
      const int result = inflate(&stream_, Z_NO_FLUSH);
      packed_.Skip(bytes.size() - stream_.avail_in);
      ended_ = result == Z_STREAM_END;
      if (result == Z_BUF_ERROR) return BadInput("the gzip data is truncated");
      if (result != Z_OK && !ended_) {
        stream_.avail_out = kChunkBytes;  // None of this piece can be trusted.
        return BadInput("the gzip data is damaged: %s", absl::NullSafeStringView(stream_.msg));
      }
    }
    return absl::OkStatus();
  }

  Input& packed_;
  z_stream stream_{};
  bool ended_ = false;
};

// One layer of zstd, xz or tar. The first two have a single entry.
class Archive {
 public:
  Archive(Input& packed, Packing packing) : packed_(packed), packing_(packing) {
    if (packing == Packing::kZstd) archive_read_support_filter_zstd(archive_.get());
    if (packing == Packing::kXz) archive_read_support_filter_xz(archive_.get());
    (packing == Packing::kTar ? archive_read_support_format_tar
                              : archive_read_support_format_raw)(archive_.get());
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
                      BadInput("the %s data is damaged or truncated: %s",
                               packing_ == Packing::kTar  ? "tar"
                               : packing_ == Packing::kXz ? "xz"
                                                          : "zstd",
                               absl::NullSafeStringView(archive_error_string(archive_.get()))));
  }

  Input& packed_;
  const Packing packing_;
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
  return parts.empty() ? "unnamed" : absl::StrJoin(parts, "/");
}

class Unpacker {
 public:
  Unpacker(std::string_view name, const ArchiveVisitor& visitor) : name_(name), visitor_(visitor) {}

  absl::Status Visit(const std::string& member, Input& input, int depth) {
    const Packing packing = PackingOf(input);
    if (packing == Packing::kNone) return visitor_.on_file(member, input);
    if (depth == kMaxPackingDepth) {
      return Refuse(member, BadInput("it is packed more than %d times", kMaxPackingDepth));
    }
    if (packing == Packing::kGzip) {
      Gunzip gunzip(input);
      Input content([&](std::string& buffer) { return gunzip.Read(buffer); });
      return Visit(member, content, depth + 1);
    }
    Archive archive(input, packing);
    if (packing == Packing::kTar) return VisitEntries(member, input, archive, depth);
    if (const auto entry = archive.Next(); !entry.ok()) return Refuse(member, entry.status());
    Input content([&](std::string& buffer) { return archive.Read(buffer); });
    return Visit(member, content, depth + 1);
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
    Input failing([&](std::string&) { return cause; });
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
