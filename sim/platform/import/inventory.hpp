#pragma once

#include <set>

#include "platform/import/remarks.hpp"
#include "platform/spec.hpp"

namespace collsim {

/// A kind of GPU, and what its 8-GPU servers have.
struct GpuModel {
  const char* name;
  const char* base;  ///< the platform with its rates and its libraries' costs, or with the nearest to them
  int links;         ///< of NVLink or xGMI
  Rate link_rate;
  Rate pcie_rate;
  bool is_amd = false;
  bool multicasts = false;
};

/// These tell the model by NCCL's `sm`, by RCCL's `gcn`, by a PCI device number (null if it is unknown), and by a
/// GPU's number of NVLinks or else its PCIe rate.
const GpuModel& gpu_of_capability(int sm);
const GpuModel& gpu_of_gcn(const std::string& gcn);
const GpuModel* gpu_of_pci_id(const std::string& vendor, const std::string& device);
const GpuModel& gpu_of_links(int nvlinks, std::optional<Rate> pcie_rate);

/// What a topology file tells of a node. What it does not tell is left unset.
struct NodeInventory : Remarks {
  int devices = 0;
  int nics = 0;
  const GpuModel* gpu = nullptr;
  std::optional<Cpu> cpu;
  std::optional<Rate> socket_rate;  ///< NCCL's figure for that CPU
  std::optional<Rate> nic_rate;
  Seconds declared_latency;
  std::optional<Rate> pcie_rate;       ///< the fastest of a GPU or a NIC
  std::vector<PcieBranch> tree;        ///< a link that the file gives no rate for has none, or 0
  bool lists_links = false;            ///< between GPUs, if there are any
  int switch_links = 0;                ///< from each GPU to a switch
  std::vector<std::vector<int>> mesh;  ///< or by pair
  int domain = 1;

  /// From the counts that the GPUs have. A platform has one for all, and a collective goes at the pace of the slowest.
  void set_switch_links(const std::set<int>& counts);
};

/// Each throws an InputError that points into the file at `path`.
NodeInventory read_nccl_xml(const std::string& text, const std::string& path);
NodeInventory read_nvidia_smi(const std::string& text, const std::string& path);

/// The text of the platform file for the node that was read from `path`. Throws InputError.
std::string node_file(const NodeInventory& inventory, const std::string& path);

}  // namespace collsim
