#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "schedule/call.hpp"

namespace collsim {

enum class Gpu { none, volta, ampere, hopper, blackwell, cdna2, cdna3, cdna4 };
constexpr auto names_of(Gpu /*tag*/) {
  return std::array{"none", "volta", "ampere", "hopper", "blackwell", "cdna2", "cdna3", "cdna4"};
}
constexpr bool is_amd(Gpu gpu) { return gpu >= Gpu::cdna2; }

enum class Cpu { intel, amd, arm };
constexpr auto names_of(Cpu /*tag*/) { return std::array{"intel", "amd", "arm"}; }

/// Where a rank runs.
struct Slot {
  int node = 0;
  int device = 0;    ///< within its node
  int domain = 0;    ///< devices that reach each other's memory directly: a node, or an NVLink domain of several
  int pod = 0;       ///< a pod or slice; traffic between two of them crosses the DCN
  int position = 0;  ///< in its pod's torus, counted with the last axis fastest
};

/// What every node holds, in nominal figures, as a library would discover them.
struct NodeOutline {
  int devices = 1;
  Gpu gpu = Gpu::none;
  Cpu cpu = Cpu::intel;
  Rate port_rate;                             ///< of a device's link to the node's switch; 0 without a switch
  bool multicast = false;                     ///< whether that switch multicasts and reduces
  std::vector<std::vector<Rate>> pair_rates;  ///< of the direct links between devices; empty without a mesh
  Rate pcie_rate = unlimited;                 ///< of a device's or a NIC's PCIe link
  bool nics_on_cpu = false;                   ///< whether traffic between a device and its NIC crosses a CPU
  int nics = 1;
  Rate nic_rate;
  std::vector<std::vector<int>> nearest_nics;  ///< by device; none for one that must go through another device
  bool keeps_to_own_nics = true;               ///< whether a message that names no rail is sure to use each end's own

  friend bool operator==(const NodeOutline&, const NodeOutline&) = default;
};

/// Whether those direct links lead from each device to every other.
bool joins_all(const std::vector<std::vector<Rate>>& pair_rates);

class Network;

/// All that an algorithm may know of the machine.
struct Machine {
  std::vector<Slot> slots;  ///< by rank
  NodeOutline node;
  std::vector<int> torus;  ///< the lengths of the axes of a pod that is a mesh or a torus; else empty
  bool wraps = false;      ///< whether those axes close into rings
  /// By node, those that differ from `node`: some of their links are dead, or a graph lists them otherwise.
  std::map<int, NodeOutline> unlike_nodes;
  bool fabric_reduces = false;             ///< whether the switches between the nodes of a pod sum and multicast
  std::shared_ptr<const Network> network;  ///< null unless the machine is a platform's
  std::vector<int32_t> devices;            ///< by rank, as that network numbers them

  const NodeOutline& node_of(Rank rank) const;
  const std::vector<int>& nics_near(Rank rank) const { return node_of(rank).nearest_nics[slots[rank].device]; }
  /// The ranks that share each value of `level`, such as &Slot::node; groups and their ranks ascend by rank.
  std::vector<std::vector<Rank>> groups_by(int Slot::*level) const;
  /// Whether the ranks of every node are numbered consecutively.
  bool has_consecutive_nodes() const;
  /// Whether every node has equally many ranks.
  bool has_equal_nodes() const;
};

}  // namespace collsim
