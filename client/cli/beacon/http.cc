#include "client/cli/beacon/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "client/formats/input.h"
#include "fk20_version.h"

namespace fk20::cli {
namespace {

using formats::BadInput;

// A reply makes headway if it grows by this much in the time of a stall, which no trickle does.
constexpr size_t kHeadwayBytes = 16 << 10;
constexpr size_t kMaxErrorBytes = 64 << 10;
constexpr size_t kShortestSecret = 4;

// The package runs on any distribution, so libcurl cannot know where this one keeps its CAs.
const char* SystemAuthorities() {
  if (const char* named = std::getenv("SSL_CERT_FILE")) return named;
  for (const char* path : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (std::error_code error; std::filesystem::exists(path, error)) return path;
  }
  return "/etc/ssl/certs/ca-certificates.crt";
}

struct Transfer {
  CURL* handle;
  const HttpRequest& request;
  absl::Duration stall;
  HttpReply reply;
  absl::Status failure;  // Why one of the callbacks has ended it.
  absl::Time last_headway = absl::Now();
  size_t bytes_then = 0;

  static size_t Write(const char* bytes, size_t /*one*/, size_t size, Transfer* self) {
    HttpReply& reply = self->reply;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &reply.status);
    const size_t limit = reply.status == 200 ? self->request.most_bytes : kMaxErrorBytes;
    curl_off_t announced = 0;
    curl_easy_getinfo(self->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    if (reply.body.size() + size > limit || std::cmp_greater(announced, limit)) {
      self->failure = BadInput("the reply is over the limit of %d bytes", limit);
      return CURL_WRITEFUNC_ERROR;
    }
    if (announced > 0) reply.body.reserve(announced);
    reply.body.append(bytes, size);
    return size;
  }

  static int Watch(Transfer* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    if (self->reply.body.size() >= self->bytes_then + kHeadwayBytes) {
      self->bytes_then = self->reply.body.size();
      self->last_headway = absl::Now();
    }
    if (self->request.stop.stop_requested()) self->failure = absl::CancelledError();
    if (absl::Now() - self->last_headway > self->stall) {
      self->failure = absl::DeadlineExceededError(
          absl::StrCat("the reply has stalled for ", absl::FormatDuration(self->stall)));
    }
    return self->failure.ok() ? 0 : 1;
  }
};

absl::StatusCode CodeOf(CURLcode result) {
  switch (result) {
    case CURLE_OPERATION_TIMEDOUT:
      return absl::StatusCode::kDeadlineExceeded;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_UNSUPPORTED_PROTOCOL:  // The reply is not HTTP.
    case CURLE_WEIRD_SERVER_REPLY:
      return absl::StatusCode::kFailedPrecondition;
    default:
      return absl::StatusCode::kUnavailable;
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Http>> Http::Create(const std::string& url, HttpOptions options) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  const CURLUcode result =
      curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_GUESS_SCHEME);
  if (result != CURLUE_OK) return BadInput("it is not a URL: %s", curl_url_strerror(result));
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, 0);
    const std::unique_ptr<void, void (*)(void*)> owner(text, curl_free);
    return std::string(absl::NullSafeStringView(text));
  };
  const std::string scheme = part(CURLUPART_SCHEME), port = part(CURLUPART_PORT);
  if (scheme != "http" && scheme != "https") return BadInput("it is neither http nor https");

  std::unique_ptr<Http> http(new Http(std::move(options)));
  http->name_ = absl::StrCat(scheme, "://", part(CURLUPART_HOST), port.empty() ? "" : ":", port);
  if (const std::string query = part(CURLUPART_QUERY); !query.empty()) http->query_ = "?" + query;
  std::string secrets = absl::StrCat(part(CURLUPART_USER), " ", part(CURLUPART_PASSWORD), " ",
                                     part(CURLUPART_PATH), http->query_);
  for (const std::string& header : http->options_.headers)
    secrets += header.substr(header.find(':'));
  http->secrets_ = absl::StrSplit(secrets, absl::ByAnyChar(" \t:/?&="), [](std::string_view word) {
    return word.size() >= kShortestSecret;
  });
  curl_url_set(parsed.get(), CURLUPART_QUERY, nullptr, 0);
  curl_url_set(parsed.get(), CURLUPART_FRAGMENT, nullptr, 0);
  http->base_ = absl::StripSuffix(part(CURLUPART_URL), "/");
  return http;
}

std::string Http::Redact(std::string_view text) const {
  std::vector<std::pair<std::string_view, std::string_view>> replacements;
  for (const std::string& secret : secrets_) replacements.emplace_back(secret, "***");
  return absl::StrReplaceAll(text, replacements);
}

Http::Handle Http::TakeHandle() {
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    Handle handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }
  Handle handle(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(handle.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle.get(), CURLOPT_BUFFERSIZE, 256L << 10);
  curl_easy_setopt(handle.get(), CURLOPT_USERAGENT, absl::StrCat("fk20/", kVersion).c_str());
  curl_easy_setopt(handle.get(), CURLOPT_WRITEFUNCTION, Transfer::Write);
  curl_easy_setopt(handle.get(), CURLOPT_XFERINFOFUNCTION, Transfer::Watch);
  curl_easy_setopt(handle.get(), CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(handle.get(), CURLOPT_CAINFO, SystemAuthorities());
  if (const std::string& pem = options_.authorities; !pem.empty()) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
    curl_easy_setopt(handle.get(), CURLOPT_CAINFO_BLOB, &blob);
  }
  return handle;
}

absl::StatusOr<HttpReply> Http::Get(const HttpRequest& request) {
  Handle handle = TakeHandle();
  CURL* const curl = handle.get();
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, absl::StrCat("Accept: ", request.accept).c_str()),
      curl_slist_free_all);
  for (const std::string& header : options_.headers)
    curl_slist_append(headers.get(), header.c_str());
  Transfer transfer{curl, request, options_.stall};
  const int64_t milliseconds = absl::ToInt64Milliseconds(request.timeout);
  curl_easy_setopt(curl, CURLOPT_URL, absl::StrCat(base_, request.path, query_).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::clamp<long>(milliseconds, 1, INT32_MAX));
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  const CURLcode result = curl_easy_perform(curl);

  HttpReply& reply = transfer.reply;
  const char* type = nullptr;
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_easy_getinfo(curl, CURLINFO_CONTENT_TYPE, &type);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  reply.content_type = absl::NullSafeStringView(type);
  reply.retry_after = absl::Seconds(seconds);
  // The callbacks' data is about to go, and closing a connection may call them.
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 1L);
  if (const std::lock_guard lock(mutex_); result == CURLE_OK) idle_.push_back(std::move(handle));

  // The status of an error says enough without its page.
  if (reply.status >= 300 || result == CURLE_OK) return std::move(reply);
  if (!transfer.failure.ok()) return transfer.failure;
  if (result == CURLE_PARTIAL_FILE) return absl::UnavailableError("the reply was cut short");
  return absl::Status(CodeOf(result), curl_easy_strerror(result));
}

}  // namespace fk20::cli
