#pragma once

#include <string>

#include "core/keys.hpp"
#include "platform/machine.hpp"
#include "platform/software.hpp"

namespace collsim {

struct LinkSpec {
  std::string tier;
  Rate bandwidth;  ///< nominal, in each direction
  double efficiency = 1;
  Seconds latency;

  Rate usable() const { return bandwidth * efficiency; }
};

struct DeviceSpec {
  Rate copy_rate = unlimited;
  Rate reduce_rate = unlimited;
  FlopRate compute_rate{std::numeric_limits<double>::infinity()};
};

struct NodeSpec {
  int devices = 1;
  int nics = 1;
  Gpu gpu = Gpu::none;
  Cpu cpu = Cpu::intel;
  LinkSpec link{.tier = "node"};
  bool multicast = false;
};

/// A platform file, with its bases applied: a kind of machine, of no particular size.
struct PlatformSpec {
  std::string name;
  std::string description;
  LinkSpec network{.tier = "network"};
  DeviceSpec device;
  NodeSpec node;
  SoftwareStack software;

  void declare(Keys& keys);
};

/// Reads a name, a path, or a map of keys with an optional `base`. Throws InputError.
PlatformSpec read_platform(const Value& value);

}  // namespace collsim
