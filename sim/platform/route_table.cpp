#include "platform/route_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "platform/job.hpp"

namespace collsim {

TableNetwork::TableNetwork(RouteTable table, int stride, int cores)
    : table_(std::move(table)), stride_(stride), cores_(cores) {
  constexpr int64_t max_copies = 1 << 24;
  if (const int64_t copies = std::ssize(table_.fat_pipes) * cores * cores; copies > max_copies)
    throw JobDoesNotFit(fmt::format(
        "{} pairs of ranks are limited by a FATPIPE link, and at most {} may be; use fewer ranks on each host", copies,
        max_copies));
}

// The copies follow the table's links: all fat pipes for one pair of cores, then for the next.
ResourceId TableNetwork::original(ResourceId id) const {
  return id < table_.links.size() ? id : table_.fat_pipes[(id - table_.links.size()) % table_.fat_pipes.size()];
}

std::vector<Rate> TableNetwork::capacities() const {
  std::vector<Rate> rates(table_.links.size() + table_.fat_pipes.size() * (cores_ * cores_ - 1));
  for (ResourceId id = 0; id < rates.size(); ++id) rates[id] = table_.links[original(id)].capacity;
  return rates;
}

std::string TableNetwork::device_name(DeviceId device) const {
  const std::string& host = table_.hosts[device % stride_];
  return cores_ == 1 ? host : fmt::format("{}.{}", host, device / stride_);
}

void TableNetwork::draw_route(DeviceId from, DeviceId to, int rail, int /*draw*/, Route& route) const {
  const size_t pair = from % stride_ * table_.hosts.size() + to % stride_;
  const size_t index =
      pair * (table_.rails + 1) + (rail == any_rail || table_.rails == 0 ? 0 : 1 + rail % table_.rails);
  route.resources.assign(table_.steps.begin() + table_.starts[index], table_.steps.begin() + table_.starts[index + 1]);
  route.latency = table_.latencies[index];
  route.tier = 0;
  const int copy = from / stride_ * cores_ + to / stride_;
  const std::vector<ResourceId>& pipes = table_.fat_pipes;
  for (ResourceId& id : route.resources) {
    route.tier = std::max(route.tier, table_.links[id].tier);
    if (copy == 0) continue;
    if (const auto pipe = std::ranges::lower_bound(pipes, id); pipe != pipes.end() && *pipe == id)
      id = static_cast<ResourceId>(table_.links.size() + (copy - 1) * pipes.size() + (pipe - pipes.begin()));
  }
}

}  // namespace collsim
