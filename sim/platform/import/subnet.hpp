#pragma once

#include "platform/import/fabric_inventory.hpp"

namespace collsim {

/// An InfiniBand subnet, as ibnetdiscover finds it.
struct Subnet : Remarks {
  struct Port {
    int number = 0;
    int peer = 0;  ///< a device
    Rate rate;
  };

  /// An adapter, or a switch or a router.
  struct Device {
    bool is_adapter = false;
    std::string id;
    std::string description;
    int line = 0;
    std::vector<Port> ports;  ///< those with a cable, ascending
  };

  std::string path;
  std::vector<Device> devices;
};

/// Throws an InputError that points into the file at `path`.
Subnet read_ibnetdiscover(const std::string& text, const std::string& path);

/// A port of an adapter, as a NIC of a host.
struct HostPort {
  int adapter = 0;
  Subnet::Port port;
  std::string name;  ///< mlx5_0, and mlx5_0:2 for its second cable
};

/// The hosts that the adapters' descriptions name, each with its ports in the order of their names.
struct SubnetHost {
  std::string name;
  std::vector<HostPort> ports;
};

/// In the order of their names. With `adapters`, a list of names, a host keeps only those.
std::vector<SubnetHost> hosts_of(const Subnet& subnet, const std::optional<Value>& adapters, Remarks& remarks);
/// By device: a switch's own name if it has one that nothing else has, or else its id.
std::vector<std::string> switch_names(const Subnet& subnet, const std::vector<SubnetHost>& hosts);

FabricInventory fabric_of(const Subnet& subnet, const BasePlatform& base, const std::optional<Value>& adapters);

}  // namespace collsim
