#include "workloads/workload.hpp"

#include <fmt/core.h>

#include "platform/placement.hpp"

namespace collsim {
namespace {

// The first that a request asks for is its own.
std::array<std::unique_ptr<Workload>, 5> new_workloads() {
  return {new_program_workload(), new_trace_workload(), new_file_workload(), new_summa_workload(),
          new_training_workload()};
}

void refuse_keys_of(Workload& other, const Request& request) {
  Keys keys;
  other.declare(keys);
  for (const Field& field : keys.all()) {
    const std::string key = field.path.substr(0, field.path.find('.'));
    const std::string owner = key == other.key() ? "" : fmt::format("; it is for '{}'", other.key());
    request.refuse({key.c_str()}, fmt::format("'{}'{}", workload_of(request).key(), owner));
  }
}

}  // namespace

const Keys& scenario_keys() {
  static Request request;
  static const auto workloads = new_workloads();
  static const Keys all = [] {
    Keys keys;
    request.declare(keys);
    for (const auto& workload : workloads) workload->declare(keys);
    return keys;
  }();
  return all;
}

Request read_request(const Value& written, FileCache& files) {
  Request request{.written = written};
  auto workloads = new_workloads();
  Keys keys;
  request.declare(keys);
  for (const auto& workload : workloads) workload->declare(keys);
  keys.read(written);

  std::shared_ptr<Workload> own;
  for (auto& workload : workloads)
    if (!own && workload->is_asked_for(request)) request.workload = own = std::move(workload);
  for (const auto& other : workloads)
    if (other) refuse_keys_of(*other, request);
  if (!definition_of(request.collective.value_or(Collective::custom)).has_block_per_pair())
    request.refuse({"alltoall"}, "anything but 'collective: alltoall' and 'alltoallv'");
  if (own) request.refuse({"counts", "skew"}, fmt::format("'{}'; it is for one call, or for a step", own->key()));
  if (!request.counts.listed.empty() && !request.job.nodes && !request.job.ranks)
    request.job.ranks = static_cast<int>(request.counts.listed.size());
  if (request.alltoall.matrix) request.refuse({"size", "count"}, "a matrix, which gives the sizes");
  if (own) own->complete(request, files);
  if (const Value* platform = written.find("platform"); platform && !request.job.nodes && !request.job.ranks)
    if (const auto spec = files.platform(*platform); spec->nodelist) request.job.nodes = implied_nodes(*spec);
  request.validate();
  if (const Value* platform = written.find("platform")) request.platform = files.platform(*platform);
  return request;
}

}  // namespace collsim
