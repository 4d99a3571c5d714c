#include "server/rpc/reflection.h"

#include <algorithm>
#include <string>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "kernels/status_macros.h"
#include "proto/field_writer.h"
#include "server/rpc/public_calls.h"
#include "server/wire/reader.h"

namespace fk20 {
namespace {

using google::protobuf::DescriptorPool;
using google::protobuf::FileDescriptor;

// The fields of a request, and of a response.
enum : uint8_t {
  kHost = 1,
  kFileByName = 3,
  kFileWithSymbol,
  kFileWithExtension,
  kExtensionsOf,
  kListServices
};
enum : uint8_t { kOriginalRequest = 2, kFiles = 4, kExtensions, kServices, kError };

void Fail(absl::StatusCode code, std::string message, FieldWriter& response) {
  response.Message(
      kError,
      FieldWriter().Number(1, static_cast<int>(code)).Bytes(2, std::move(message)).Finish());
}

// A file comes with all that it imports.
void AddFiles(const FileDescriptor* first, FieldWriter& response) {
  if (first == nullptr) return Fail(absl::StatusCode::kNotFound, "it is not known", response);
  FieldWriter list;
  std::vector<const FileDescriptor*> files = {first};
  for (size_t next = 0; next < files.size(); ++next) {
    const FileDescriptor& file = *files[next];
    google::protobuf::FileDescriptorProto described;
    file.CopyTo(&described);
    list.Bytes(1, described.SerializeAsString());
    for (int i = 0; i < file.dependency_count(); ++i) {
      if (std::ranges::count(files, file.dependency(i)) == 0) files.push_back(file.dependency(i));
    }
  }
  response.Message(kFiles, list.Finish());
}

void AddServices(FieldWriter& response) {
  FieldWriter list;
  for (const std::string_view name : {kServiceName, std::string_view("grpc.health.v1.Health"),
                                      kReflectionServices[0], kReflectionServices[1]}) {
    list.Message(1, FieldWriter().Bytes(1, std::string(name)).Finish());
  }
  response.Message(kServices, list.Finish());
}

}  // namespace

absl::StatusOr<absl::Cord> Reflect(const absl::Cord& request) {
  FieldWriter response;
  int question = 0;
  std::string name;
  FieldReader reader(request, "ServerReflectionRequest");
  while (reader.Next()) {
    if (reader.field() == kHost) {
      response.Message(kHost, reader.Bytes());
    } else if (reader.field() >= kFileByName && reader.field() <= kListServices) {
      question = reader.field();
      name = std::string(reader.Bytes());
    } else {
      reader.Skip();
    }
  }
  FK20_RETURN_IF_ERROR(reader.status());
  response.Message(kOriginalRequest, request);

  const DescriptorPool& pool = *DescriptorPool::generated_pool();
  if (question == kListServices) {
    AddServices(response);
  } else if (question == kFileByName) {
    AddFiles(pool.FindFileByName(name), response);
  } else if (question == kFileWithSymbol) {
    AddFiles(pool.FindFileContainingSymbol(name), response);
  } else if (question == kExtensionsOf && pool.FindMessageTypeByName(name) != nullptr) {
    response.Message(kExtensions, FieldWriter().Bytes(1, name).Finish());  // None has any.
  } else if (question != 0) {
    AddFiles(nullptr, response);
  } else {
    Fail(absl::StatusCode::kUnimplemented, "the request asks for nothing that is known", response);
  }
  return response.Finish();
}

}  // namespace fk20
