#include "client/c/transport.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <vector>

#ifndef FK20_INSTALLED_LIB
#define FK20_INSTALLED_LIB "/opt/fk20/lib"
#endif

namespace fk20::library {
namespace {

constinit std::atomic<const Fk20Transport*> hosts_transport = nullptr;

// gRPC's threads do not survive a fork, so it serves only the process that loaded it.
constinit std::atomic<pid_t> plugin_owner = 0;

Status CheckTransport(const Fk20Transport* transport) {
  if (transport == nullptr || transport->version != FK20_TRANSPORT_VERSION) {
    return Invalid("the transport is not of version ", FK20_TRANSPORT_VERSION);
  }
  if (transport->open && transport->call && transport->close) return {};
  return Refuse({Refusal::Kind::kNull}, "a function of the transport is NULL");
}

}  // namespace

const Fk20Transport* HostsTransport() { return hosts_transport; }

Status SetHostsTransport(const Fk20Transport* transport) {
  if (transport != nullptr) FK20_RETURN_IF_ERROR(CheckTransport(transport));
  hosts_transport = transport;
  return {};
}

Result<const Fk20Transport*> LoadPlugin(const std::string& path) {
  if (pid_t owner = 0;
      !plugin_owner.compare_exchange_strong(owner, getpid()) && owner != getpid()) {
    return Error(Code::kFailedPrecondition,
                 "this process was forked from one that had started gRPC");
  }
  // A static program does not find it in this way. With glibc's it would load a second C library,
  // in which threads do not work.
  auto* const open = reinterpret_cast<void* (*)(const char*, int)>(dlsym(RTLD_DEFAULT, "dlopen"));
  if (open == nullptr) {
    return Error(Code::kFailedPrecondition, "a static program cannot load the transport");
  }
  std::vector<std::string> places = {path};
  if (path.empty())
    places = {"$ORIGIN/fk20/libfk20_grpc.so", FK20_INSTALLED_LIB "/fk20/libfk20_grpc.so"};
  // A host that unpacks its libraries may have loaded it, and removed the file.
  void* plugin = path.empty() ? open("libfk20_grpc.so", RTLD_NOW | RTLD_NOLOAD) : nullptr;
  std::vector<std::string> failures;
  for (size_t i = 0; i < places.size() && plugin == nullptr; ++i) {
    plugin = open(places[i].c_str(), RTLD_NOW | RTLD_LOCAL);
    if (const char* const cause = dlerror()) failures.emplace_back(cause);
  }
  if (plugin == nullptr) {
    return Error(Code::kFailedPrecondition,
                 "there is no transport, which FK20_TRANSPORT can name: ", Join(failures, "; "));
  }
  auto* const entry = reinterpret_cast<Fk20TransportFunction*>(dlsym(plugin, "fk20_transport"));
  const Fk20Transport* const transport = entry != nullptr ? entry() : nullptr;
  FK20_RETURN_IF_ERROR(CheckTransport(transport));
  return transport;
}

}  // namespace fk20::library
