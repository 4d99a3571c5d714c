#pragma once

#include <array>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/config.h"

namespace fk20 {

// The last good set of the TLS files. gRPC takes whatever a file holds, and fails every handshake
// or aborts if that is unsound. So it watches a checked copy in memory. One thread may use this.
class Certificates {
 public:
  static absl::StatusOr<std::unique_ptr<Certificates>> Load(const TlsFiles& files);
  ~Certificates();

  // Reads the files again, and says whether they have changed. An error changes nothing.
  absl::StatusOr<bool> Reload();

  // The paths of the copy.
  TlsFiles copy() const;

 private:
  using Texts = std::array<std::string, 3>;  // In the order of TlsFiles.

  explicit Certificates(TlsFiles files);
  absl::StatusOr<bool> Update(bool first);

  const TlsFiles files_;
  Texts texts_;
  int identity_ = -1, authorities_ = -1;  // The copy: the chain with its key, and the clients' CAs.
};

}  // namespace fk20
