#include "server/wire/fields.h"

#include "absl/strings/str_format.h"

namespace fk20 {

bool Bound::Allows(size_t count, std::string_view entries, FieldReader& reader) const {
  if (count < most) return true;
  reader.Refuse(absl::StrFormat("the request has more than %d %s (--%s)", most, entries, flag));
  return false;
}

void BytesList::operator()(FieldReader& reader) {
  if (bound.Allows(values.size(), name, reader)) values.push_back(reader.Bytes());
}

absl::Status BytesList::CheckOneForEach(const BytesList& other) const {
  if (values.size() == other.values.size()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the request has %d %s but %d %s", other.values.size(), other.name, values.size(), name));
}

}  // namespace fk20
