#include "client/formats/compression.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <bit>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "client/formats/record.h"
#include "client/formats/snappy.h"

namespace fk20::formats {
namespace {

constexpr size_t kChunkBytes = 256 << 10;

// What one call of a library has done. No input means that there is no more.
struct Step {
  size_t read;
  size_t written;
  bool may_end;
};

absl::Status TooLargeAWindow(std::string_view name) {
  return BadInput("the %s data asks for a window over the limit of %d MiB", name,
                  kMaxWindowBytes >> 20);
}

class Gzip {
 public:
  static constexpr std::string_view kName = "gzip";
  Gzip() { inflateInit2(&stream_, 16 + MAX_WBITS); }
  Gzip(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&stream_); }

  // Several gzip files may follow each other, and zeros may pad the last.
  absl::StatusOr<Step> Run(std::string_view in, std::span<char> out) {
    if (ended_ && in.starts_with('\0')) return Step{1, 0, true};
    if (ended_) inflateReset(&stream_);
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(in.data()));
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int result = inflate(&stream_, Z_NO_FLUSH);
    ended_ = result == Z_STREAM_END;
    if (result != Z_OK && result != Z_BUF_ERROR && !ended_) {
      return BadInput("the gzip data is damaged: %s", absl::NullSafeStringView(stream_.msg));
    }
    return Step{in.size() - stream_.avail_in, out.size() - stream_.avail_out, ended_};
  }

 private:
  z_stream stream_{};
  bool ended_ = false;
};

class Zstd {
 public:
  static constexpr std::string_view kName = "zstd";
  Zstd() {
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, std::countr_zero(kMaxWindowBytes));
  }

  absl::StatusOr<Step> Run(std::string_view in, std::span<char> out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (!ZSTD_isError(result)) return Step{from.pos, to.pos, result == 0};
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
      return TooLargeAWindow(kName);
    }
    return BadInput("the zstd data is damaged: %s", ZSTD_getErrorName(result));
  }

 private:
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(),
                                                                    ZSTD_freeDCtx};
};

class Xz {
 public:
  static constexpr std::string_view kName = "xz";
  Xz() : result_(lzma_stream_decoder(&stream_, kMaxWindowBytes + (1 << 20), LZMA_CONCATENATED)) {}
  Xz(const Xz&) = delete;
  ~Xz() { lzma_end(&stream_); }

  absl::StatusOr<Step> Run(std::string_view in, std::span<char> out) {
    stream_.next_in = reinterpret_cast<const uint8_t*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<uint8_t*>(out.data());
    stream_.avail_out = out.size();
    if (result_ == LZMA_OK) result_ = lzma_code(&stream_, in.empty() ? LZMA_FINISH : LZMA_RUN);
    if (result_ == LZMA_MEMLIMIT_ERROR) return TooLargeAWindow(kName);
    if (result_ != LZMA_OK && result_ != LZMA_BUF_ERROR && result_ != LZMA_STREAM_END) {
      return BadInput("the xz data is damaged");
    }
    return Step{in.size() - stream_.avail_in, out.size() - stream_.avail_out,
                result_ == LZMA_STREAM_END};
  }

 private:
  lzma_stream stream_ = LZMA_STREAM_INIT;
  lzma_ret result_;
};

template <typename Decoder>
Input Pump(Input& packed) {
  return Input([&packed, decoder = std::make_shared<Decoder>(),
                may_end = false](std::string& buffer) mutable {
    char piece[kChunkBytes];
    for (const size_t before = buffer.size(); buffer.size() == before;) {
      const std::string_view in = packed.PeekSome().substr(0, kChunkBytes);
      if (in.empty() && may_end) break;
      const absl::StatusOr<Step> step = decoder->Run(in, piece);
      if (!step.ok()) return step.status();
      may_end = step->may_end;
      if (step->read + step->written == 0 && !may_end) {
        return FirstCause(packed, BadInput("the %s data is truncated", Decoder::kName));
      }
      packed.Skip(step->read);
      buffer.append(piece, step->written);
    }
    return packed.status();
  });
}

constexpr std::pair<std::string_view, Input (*)(Input&)> kMagicNumbers[] = {
    {"\x1f\x8b\x08", Pump<Gzip>},
    {"\x28\xb5\x2f\xfd", Pump<Zstd>},
    {"\x50\x2a\x4d\x18", Pump<Zstd>},  // A skippable frame, which pzstd begins with.
    {"\xfd\x37\x7a\x58\x5a", Pump<Xz>},
    {kSnappyFramesMagic, ReadSnappyFrames}};

}  // namespace

std::optional<Input> Decompressed(Input& packed, bool said_to_be_snappy) {
  const std::string_view head = packed.PeekLine(kSnappyFramesMagic.size());
  for (const auto& [magic, open] : kMagicNumbers) {
    if (!head.starts_with(magic)) continue;
    // A blob may begin with some of these, but compressed bytes are not 4096 field elements.
    const std::string_view blob = packed.Peek(kBytesPerBlob);
    if (blob.size() == kBytesPerBlob && !FindBadElement(blob)) return std::nullopt;
    return open(packed);
  }
  return ReadRawSnappy(packed, said_to_be_snappy);
}

}  // namespace fk20::formats
