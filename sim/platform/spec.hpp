#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <string>

#include "core/keys.hpp"
#include "platform/machine.hpp"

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
  FlopRate peak_compute_rate;  ///< the maker's figure; 0 if it is unknown
  std::optional<Bytes> memory;
};

/// What joins the devices of a node. With `fabric`, they are themselves the points of a torus or a mesh.
enum class NodeWiring { hub, mesh, pcie, fabric };
constexpr auto names_of(NodeWiring /*tag*/) { return std::array{"switch", "mesh", "pcie", "fabric"}; }

/// Devices and NICs that sit side by side under one socket.
struct PcieBranch {
  int socket = 0;
  bool has_switch = true;
  std::vector<int> devices;
  std::vector<int> nics;
  std::optional<int> parent;  ///< the earlier branch whose switch it hangs from, in place of the socket
  // Nominal rates of links that differ from the PCIe's usual one.
  std::optional<Rate> bandwidth;        ///< from its switch upward
  std::vector<Rate> device_bandwidths;  ///< none, or one for each
  std::vector<Rate> nic_bandwidths;
};

struct PcieSpec {
  LinkSpec link{.tier = "pcie"};  ///< without a bandwidth, PCIe never limits
  int sockets = 1;
  std::optional<Rate> socket_bandwidth;
  std::optional<int> switches;
  bool nics_on_cpu = false;
  std::vector<PcieBranch> tree;  ///< if given, in place of the even spread that the counts describe
};

struct NodeSpec {
  int devices = 1;
  std::optional<int> default_ranks;
  int nics = 1;
  Gpu gpu = Gpu::none;
  Cpu cpu = Cpu::intel;
  NodeWiring wiring = NodeWiring::hub;
  LinkSpec link{.tier = "node"};
  bool multicast = false;
  int domain = 1;
  std::optional<Rate> bus_bandwidth;
  std::vector<std::vector<int>> mesh;  ///< the number of links of each pair; if empty, one
  PcieSpec pcie;
};

enum class Topology { one_switch, fat_tree, dragonfly, torus, mesh, listed };
constexpr auto names_of(Topology /*tag*/) {
  return std::array{"switch", "fat-tree", "dragonfly", "torus", "mesh", "listed"};
}

/// Cables of a listed fabric, from each of some switches. Every Value here is a host list.
struct CableSpec {
  Value switches;
  std::optional<Value> hosts;
  std::vector<int> nics;       ///< of those hosts; if empty, all
  std::optional<Value> peers;  ///< switches, each at the end of `count` cables
  std::optional<int> count;
  std::optional<Value> children;  ///< switches, with as many cables as their traffic needs
  std::optional<Rate> bandwidth;
};

struct FabricSpec {
  Topology topology = Topology::one_switch;
  Seconds hop_latency;
  int nodes_per_leaf = 16;
  std::optional<int> nodes_per_group;
  bool rails = false;
  bool sharp = false;
  double oversubscription = 1;
  double core_oversubscription = 1;
  std::vector<int> shape;
  int axes = 3;
  int wrap_multiple = 1;
  std::vector<CableSpec> cables;
  std::optional<Value> hosts;
  std::vector<Value> domains;

  bool is_grid() const { return topology == Topology::torus || topology == Topology::mesh; }
  int points() const { return std::reduce(shape.begin(), shape.end(), 1, std::multiplies()); }
};

struct DcnSpec {
  LinkSpec link{.tier = "dcn"};
  double oversubscription = 1;
  std::optional<int> pods;
  std::optional<int> nodes_per_pod;

  bool exists() const { return link.bandwidth > Rate(); }
};

/// A machine listed part by part.
struct GraphSpec {
  struct Node {
    Value name;
    int devices = 1;
  };
  struct Cable {
    std::vector<Value> between;
    std::optional<std::string> tier;
    std::optional<Rate> bandwidth;
    std::optional<double> efficiency;
    std::optional<Seconds> latency;
  };

  std::vector<Node> nodes;
  std::vector<Value> switches;
  std::vector<Cable> links;
};

struct ForeignMachine;

/// A machine in a SimGrid XML file. Only SimGrid can read that, so a later layer fills in all that follows `stated`.
struct ForeignSpec {
  std::optional<Value> file;
  std::shared_ptr<const Value> stated;  ///< the keys that stand beside `simgrid` or over it, and not in its base
  int hosts = 0;
  std::shared_ptr<const ForeignMachine> machine;
  std::vector<std::string> warnings;
};

enum class Routing { spread, hash };
constexpr auto names_of(Routing /*tag*/) { return std::array{"spread", "hash"}; }

enum class Placement { block, round_robin, random, random_nodes, listed };
constexpr auto names_of(Placement /*tag*/) {
  return std::array{"block", "round-robin", "random", "random-nodes", "listed"};
}

/// Names one of a link, hosts, a device and a rank.
struct Fault {
  std::vector<std::string> ends;  ///< of a link; with one, every link there
  std::optional<int> device;
  std::optional<Rank> rank;
  double speed = 0;  ///< the share that is left
  Location where;
  std::set<std::string> hosts;  ///< for all their cables to the network

  bool is_of_links() const { return !ends.empty() || !hosts.empty(); }
};

/// A listed fabric; see cabling.hpp.
struct Cabling;
/// What the libraries cost on a machine; see software.hpp.
struct SoftwareStack;
/// What a platform was fitted on; see calibration_record.hpp.
struct CalibrationRecord;

/// A platform file, with its bases applied: a kind of machine, of no particular size.
struct PlatformSpec {
  std::string name;
  std::string description;
  LinkSpec network{.tier = "network"};
  DeviceSpec device;
  NodeSpec node;
  FabricSpec fabric;
  DcnSpec dcn;
  GraphSpec graph;
  ForeignSpec foreign;
  std::optional<int> max_nodes;
  Routing routing = Routing::spread;
  bool pxn = false;
  std::optional<Placement> placement;
  std::vector<Value> placement_list;
  std::optional<Value> nodelist;
  std::vector<Fault> faults;
  std::shared_ptr<const Cabling> cabling;         ///< only of a listed fabric
  std::shared_ptr<const SoftwareStack> software;  ///< shared with each problem that is posed on it
  std::shared_ptr<const CalibrationRecord> calibration;
  std::shared_ptr<const Value> written;  ///< the keys of all its files, merged

  void declare(Keys& keys);
  /// In nodes, if the keys fix it.
  std::optional<int> pod_size() const;
};

/// Such as 4 or 4:1.
Type<double> ratio_type();

/// Reads a name, a path, or a map of keys with an optional `base`. Throws InputError.
PlatformSpec read_platform(const Value& value);

}  // namespace collsim
