#include <fmt/format.h>

#include <numeric>

#include "core/yaml.hpp"
#include "platform/import/inventory.hpp"

namespace collsim {
namespace {

// A port is usually as fast as its PCIe link allows: 200 Gb/s on 32 GB/s.
constexpr double nic_share_of_pcie = 25.0 / 32;
constexpr Rate usual_socket_rate = gigabytes_per_second(22);

const GpuModel& model_of(const NodeInventory& inventory) {
  int links = inventory.switch_links;
  for (const std::vector<int>& row : inventory.mesh) links = std::max(links, std::reduce(row.begin(), row.end()));
  return inventory.gpu ? *inventory.gpu : gpu_of_links(links, inventory.pcie_rate);
}

// A GPU that hangs from its CPU gets a switch to share with its NIC, and that switch gets the GPU's slot.
void assume_nics(NodeInventory& inventory) {
  std::vector<PcieBranch> added;
  for (PcieBranch& branch : inventory.tree) {
    if (branch.has_switch) {
      branch.nics = branch.devices;
      branch.nic_bandwidths.clear();
      continue;
    }
    branch.device_bandwidths.resize(branch.devices.size());
    for (size_t i = 0; i < branch.devices.size(); ++i) {
      const Rate slot = branch.device_bandwidths[i];
      added.push_back({branch.socket, true, {branch.devices[i]}, {branch.devices[i]}, {}, slot, {slot}, {slot}});
    }
    branch.devices.clear();
  }
  inventory.tree.insert(inventory.tree.end(), added.begin(), added.end());
  inventory.nics = inventory.devices;
  inventory.assume("the file lists no NICs, so each GPU gets one on its PCIe switch");
}

void prune(std::vector<PcieBranch>& tree) {
  std::vector<int> is_used(tree.size());
  for (size_t i = tree.size(); i-- > 0;) {
    if (!tree[i].devices.empty() || !tree[i].nics.empty()) is_used[i] = 1;
    if (const std::optional<int> parent = tree[i].parent) is_used[*parent] |= is_used[i];
  }
  std::vector<int> numbers(tree.size());
  std::exclusive_scan(is_used.begin(), is_used.end(), numbers.begin(), 0);
  std::vector<PcieBranch> kept;
  for (size_t i = 0; i < tree.size(); ++i) {
    if (is_used[i] == 0) continue;
    PcieBranch& branch = kept.emplace_back(tree[i]);
    if (branch.parent) branch.parent = numbers[*branch.parent];
  }
  tree = kept;
}

// Leaves in the tree only the rates that differ from the usual one.
void settle_rates(NodeInventory& inventory, Rate usual) {
  const auto settle = [&](Rate& rate) {
    if (rate == Rate() && inventory.pcie_rate)
      inventory.assume("a PCIe link without a speed is as fast as the fastest slot");
    if (rate == Rate()) rate = usual;
    return rate == usual;
  };
  const auto settle_all = [&](std::vector<Rate>& rates, size_t members) {
    rates.resize(members);
    if (std::ranges::count_if(rates, settle) == std::ssize(rates)) rates.clear();
  };
  for (PcieBranch& branch : inventory.tree) {
    if (Rate uplink = branch.bandwidth.value_or(Rate()); !branch.has_switch || settle(uplink)) branch.bandwidth.reset();
    settle_all(branch.device_bandwidths, branch.devices.size());
    settle_all(branch.nic_bandwidths, branch.nics.size());
  }
}

std::string written(Rate rate) { return fmt::format("{:.6g}GB/s", rate.value() / 1e9); }

std::string network_lines(const NodeInventory& inventory, const GpuModel& gpu, Rate pcie_rate) {
  const double nics_a_gpu = std::max(1, inventory.nics / inventory.devices);
  const Rate rate = inventory.nic_rate.value_or(pcie_rate * nic_share_of_pcie / nics_a_gpu);
  std::string text = remarked_line("tier: infiniband", "only a label");
  text += remarked_line(fmt::format("bandwidth: {:.6g}Gb/s", rate.value() * 8 / 1e9),
                        inventory.nic_rate ? "" : "of one NIC, from what PCIe can feed");
  text +=
      remarked_line("efficiency: 0.97", "usual for InfiniBand") + remarked_line("latency: 2us", "usual between GPUs");
  if (inventory.declared_latency > Seconds())
    text += remarked_line(
        fmt::format("software.nccl.declared_latency: {:.6g}us", inventory.declared_latency.value() * 1e6));
  text += "fabric:\n" + remarked_line("  topology: switch", "the file describes one node, and not the network");
  return text + (gpu.is_amd ? remarked_line("  rails: false", "the same") : "");
}

std::string gpu_link_lines(const NodeInventory& inventory, const GpuModel& gpu) {
  const std::string kind = gpu.is_amd ? "xGMI link" : "NVLink";
  const std::string unlisted = inventory.lists_links ? "" : "the file lists no links between GPUs";
  if (inventory.switch_links > 0 || (!inventory.lists_links && !gpu.is_amd)) {
    const int links = inventory.lists_links ? inventory.switch_links : gpu.links;
    return remarked_line("  wiring: switch", unlisted) +
           remarked_line("  bandwidth: " + written(gpu.link_rate * links),
                         fmt::format("{} {}s of {}, as on {}", links, kind, written(gpu.link_rate), gpu.name)) +
           (gpu.multicasts ? remarked_line("  multicast: true", "as that generation's switches do") : "") +
           (inventory.domain > 1 ? remarked_line(fmt::format("  domain: {}", inventory.domain)) : "");
  }
  if (inventory.lists_links && inventory.mesh.empty()) return remarked_line("  wiring: pcie");
  std::string text = remarked_line("  wiring: mesh", unlisted);
  text += remarked_line("  bandwidth: " + written(gpu.link_rate), fmt::format("one {}, as on {}", kind, gpu.name));
  if (!inventory.mesh.empty()) text += "  mesh:\n";
  for (const std::vector<int>& row : inventory.mesh) text += fmt::format("    - {}\n", fmt::join(row, " "));
  return text;
}

std::string branch_line(const PcieBranch& branch) {
  const auto listed = [](const char* key, const std::vector<Rate>& rates) {
    std::vector<std::string> texts(rates.size());
    std::ranges::transform(rates, texts.begin(), written);
    return rates.empty() ? "" : fmt::format(", {}: [{}]", key, join(texts, ", "));
  };
  std::string text = fmt::format("      - {{socket: {}", branch.socket);
  if (!branch.has_switch) text += ", switch: false";
  if (branch.parent) text += fmt::format(", parent: {}", *branch.parent);
  if (branch.bandwidth) text += ", bandwidth: " + written(*branch.bandwidth);
  text += fmt::format(", devices: [{}], nics: [{}]", fmt::join(branch.devices, ", "), fmt::join(branch.nics, ", "));
  return text + listed("device_bandwidths", branch.device_bandwidths) +
         listed("nic_bandwidths", branch.nic_bandwidths) + "}\n";
}

std::string pcie_lines(const NodeInventory& inventory, const GpuModel& gpu, Rate rate) {
  std::string text = "  pcie:\n";
  text += remarked_line("    bandwidth: " + written(rate),
                        inventory.pcie_rate ? "" : fmt::format("16 lanes, as on {}", gpu.name));
  text += remarked_line("    efficiency: 0.86", "that of a copy to the host; between GPUs, a CPU may pass less");
  const auto [first, last] = std::ranges::minmax(inventory.tree, {}, &PcieBranch::socket);
  if (first.socket != last.socket)
    text += remarked_line("    socket_bandwidth: " + written(inventory.socket_rate.value_or(usual_socket_rate)),
                          inventory.socket_rate ? "between sockets, NCCL's figure for this CPU"
                                                : "between sockets; NCCL takes 6 to 40 for Intel, and 16 for AMD");
  text += "    tree:\n";
  for (const PcieBranch& branch : inventory.tree) text += branch_line(branch);
  return text;
}

std::string platform_file(NodeInventory inventory, const std::string& source) {
  const GpuModel& gpu = model_of(inventory);
  const Rate pcie_rate = inventory.pcie_rate.value_or(gpu.pcie_rate);
  if (inventory.nics == 0) assume_nics(inventory);
  prune(inventory.tree);
  settle_rates(inventory, pcie_rate);

  std::string text = inventory.heading(source);
  text += remarked_line(
      fmt::format("base: {}", gpu.base),
      inventory.gpu ? fmt::format("the GPU is {}; its rates, latencies and software costs are this base's", gpu.name)
                    : "the GPU's generation, rates and costs; or parts/v100, a100, h100, b200");
  text += "\n" + network_lines(inventory, gpu, pcie_rate);
  text += fmt::format("node:\n  devices: {}\n  nics: {}\n", inventory.devices, inventory.nics);
  text += remarked_line("  cpu: " + name_of(inventory.cpu.value_or(Cpu::intel)), inventory.cpu ? "" : "or amd, arm");
  return text + gpu_link_lines(inventory, gpu) + pcie_lines(inventory, gpu, pcie_rate);
}

}  // namespace

std::string node_file(const NodeInventory& inventory, const std::string& path) {
  std::string file = platform_file(inventory, path);
  try {
    read_platform(parse_yaml(file, {.on_command_line = true}));
  } catch (const InputError& error) {
    throw InputError({path}, fmt::format("the node is beyond what a platform can describe: {}", error.what()));
  }
  return file;
}

}  // namespace collsim
