// Reading a whole message, from a list of where its fields go:
//
//   ReadFields(message, "Opening", Into(1, commitment), Into(2, point));
//
// A field that is not in the list is an error. As in protobuf, the last of a repeated scalar wins.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "server/wire/reader.h"

namespace fk20 {

// A bound on the entries of a request, for example {512, "max_blobs_per_request"}.
struct Bound {
  size_t most;
  std::string_view flag;

  // Whether there is room for another entry after `count`. If not, the reader fails.
  bool Allows(size_t count, std::string_view entries, FieldReader& reader) const;
};

// The entries of a repeated `bytes` field.
struct BytesList {
  std::string_view name;
  Bound bound;
  std::vector<absl::Cord> values;

  void operator()(FieldReader& reader);
  absl::Status CheckOneForEach(const BytesList& other) const;
};

// Where a field goes: a number, a string, a cord, or a function that takes the reader.
template <typename Target>
struct Into {
  Into(int number, Target& target) : number(number), target(target) {}

  void Read(FieldReader& reader) const {
    if constexpr (std::same_as<Target, uint32_t>) {
      target = reader.Uint32();
    } else if constexpr (std::invocable<Target&, FieldReader&>) {
      target(reader);
    } else {
      target = Target(reader.Bytes());
    }
  }

  int number;
  Target& target;
};

// Every error is INVALID_ARGUMENT.
template <typename... Targets>
absl::Status ReadFields(const absl::Cord& message, std::string_view type, Into<Targets>... fields) {
  FieldReader reader(message, type);
  while (reader.Next()) {
    const bool known = (... || (reader.field() == fields.number && (fields.Read(reader), true)));
    if (!known) reader.RefuseField();
  }
  return reader.status();
}

}  // namespace fk20
