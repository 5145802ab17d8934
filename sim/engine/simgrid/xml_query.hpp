#pragma once

#include "platform/route_table.hpp"

namespace collsim {

struct SimGridHost {
  std::string name;
  FlopRate speed;
  int cores = 1;
};

/// These have SimGrid read the file in a child process, since it aborts on much bad input. Hosts are in the order in
/// which the file makes them. They throw InputError.
std::vector<SimGridHost> simgrid_hosts(const std::string& path);

struct RouteQuery {
  int hosts = 0;          ///< the first so many
  bool loopback = false;  ///< whether to ask for the route from a host with several cores to itself
  int rails = 0;          ///< of an exported file
};

/// The table's tiers are left unnamed.
RouteTable simgrid_routes(const std::string& path, const RouteQuery& query);

}  // namespace collsim
