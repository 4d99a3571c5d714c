// fk20 bench.
#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/bench/load.h"
#include "client/cli/bench/workload.h"
#include "client/cli/commands/commands.h"
#include "client/cli/job/clients.h"
#include "client/cli/output/output.h"
#include "client/formats/json.h"
#include "kernels/status_macros.h"

namespace fk20::cli {
namespace {

constexpr size_t kDefaultConnections = 8;
constexpr std::pair<std::string_view, double> kPercentiles[] = {
    {"min", 0}, {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};

struct Report {
  const Settings& settings;
  client::Info server;
  size_t connections = 0;
  LoadResult load;
  size_t verified_blobs = 0;
  bool correct = true;

  size_t blobs() const { return load.latencies.size() * settings.batch; }
  double seconds() const { return absl::ToDoubleSeconds(load.elapsed); }
  double throughput() const { return blobs() == 0 ? 0 : blobs() / seconds(); }
  bool verifies() const { return settings.method == BenchMethod::kVerify; }
  double cells_per_second() const { return throughput() * static_cast<double>(settings.columns); }

  size_t failed_calls() const {
    size_t count = 0;
    for (const auto& [code, calls] : load.failures) count += calls;
    return count;
  }

  // Each percentile, by nearest rank, in milliseconds.
  std::string Latencies(const absl::FormatSpec<std::string_view, double>& format) const {
    std::vector<std::string> parts;
    for (const auto& [name, fraction] : kPercentiles) {
      if (load.latencies.empty()) break;
      const size_t rank = std::max(1.0, std::ceil(fraction * load.latencies.size()));
      parts.push_back(
          absl::StrFormat(format, name, absl::ToDoubleMilliseconds(load.latencies[rank - 1])));
    }
    return absl::StrJoin(parts, ", ");
  }

  std::string Failures(const absl::FormatSpec<std::string, size_t>& format) const {
    std::vector<std::string> parts;
    for (const auto& [code, calls] : load.failures) {
      parts.push_back(absl::StrFormat(format, absl::StatusCodeToString(code), calls));
    }
    return absl::StrJoin(parts, ", ");
  }
};

std::string ToJson(const Report& report) {
  const Settings& settings = report.settings;
  const std::string columns = absl::StrFormat(R"(, "columns": %d, "cells_per_second": %.1f)",
                                              settings.columns, report.cells_per_second());
  return absl::StrFormat(
      R"({"engine": %s, "batch": %d, "concurrency": %d, "connections": %d, "rate": %g, )"
      R"("seconds": %.3f, "calls": %d, "blobs": %d, "blobs_per_second": %.1f, "latency_ms": {%s}, )"
      R"("unsent_calls": %d, "failed_calls": %d, "failures": {%s}, "verified_blobs": %d, )"
      R"("correct": %v%s})"
      "\n",
      formats::QuoteJson(report.server.engine), settings.batch, settings.concurrency,
      report.connections, settings.rate, report.seconds(), report.load.latencies.size(),
      report.blobs(), report.throughput(), report.Latencies(R"("%s": %.3f)"),
      report.load.unsent_calls, report.failed_calls(), report.Failures(R"("%s": %d)"),
      report.verified_blobs, report.correct, report.verifies() ? columns : "");
}

std::string ToText(const Report& report) {
  const Settings& settings = report.settings;
  std::string text = absl::StrFormat(
      "engine      %s (%s)\n"
      "load        %s; batch %d, concurrency %d, connections %d\n"
      "throughput  %.1f %s/s (%d calls in %.2f s)\n"
      "latency ms  %s\n"
      "failures    %s\n"
      "results     %s; %d blobs verified on this CPU, and every repeat compared\n",
      report.server.engine, absl::StrJoin(report.server.devices, ", "),
      settings.rate > 0 ? absl::StrCat(settings.rate, " blobs/s") : "closed loop", settings.batch,
      settings.concurrency, report.connections,
      report.verifies() ? report.cells_per_second() : report.throughput(),
      report.verifies() ? "cells" : "blobs", report.load.latencies.size(), report.seconds(),
      report.Latencies("%s %.2f"), report.load.failures.empty() ? "none" : report.Failures("%s %d"),
      report.correct ? "correct" : "WRONG", report.verified_blobs);
  if (report.load.unsent_calls > 0) {
    absl::StrAppendFormat(&text,
                          "unsent      %d calls: the rate needs more --concurrency or capacity\n",
                          report.load.unsent_calls);
  }
  return text;
}

}  // namespace

absl::Status Bench(const Settings& flags) {
  Settings settings = flags;
  Outputs& outputs = settings.call.outputs;
  if (outputs == Outputs{}) {
    outputs = {.cell_proofs = true, .cells = settings.method == BenchMethod::kRecover};
  }
  outputs.commitment |=
      outputs.cell_proofs || outputs.blob_proof;  // A proof is checked against it.

  FK20_ASSIGN_OR_RETURN(const std::unique_ptr<Clients> clients, Clients::Create(settings));
  const client::Client local = clients->Local(settings.call.cell_size);
  Report report{.settings = settings, .connections = settings.connections};
  if (report.connections == 0)
    report.connections = std::min(settings.concurrency, kDefaultConnections);
  // Left with one call in flight and no --connections, the library spreads a large call by itself.
  client::RemoteOptions remote = clients->remote_options();
  if (settings.connections != 0 || report.connections > 1) remote.max_connections = 1;
  std::vector<client::Client> connections;
  while (connections.size() < report.connections) {
    FK20_ASSIGN_OR_RETURN(const client::Client connection,
                          settings.local ? local : client::Connect(remote));
    // An empty call connects, learns the server's limits, and tries the options.
    FK20_RETURN_IF_ERROR(clients->Take(connection.Prove({}, settings.call)).status());
    connections.push_back(connection);
  }
  FK20_ASSIGN_OR_RETURN(report.server, connections[0].GetInfo(settings.call));

  auto workload = Workload::Create(connections[0], settings);
  FK20_RETURN_IF_ERROR(clients->Explain(workload.status()));
  report.load = RunLoad(connections, **workload, settings);
  const absl::Status verdict = (*workload)->Check(local, report.verified_blobs);
  report.correct = verdict.ok();
  const absl::Status printed = Print(settings.json ? ToJson(report) : ToText(report));
  if (absl::IsDataLoss(verdict)) return FalseClaim(verdict.message());
  FK20_RETURN_IF_ERROR(printed);
  FK20_RETURN_IF_ERROR(verdict);
  FK20_RETURN_IF_ERROR(clients->Explain(report.load.first_failure));
  if (report.blobs() > 0) return absl::OkStatus();
  return formats::BadInput("no call began after the warm-up; raise --duration");
}

}  // namespace fk20::cli
