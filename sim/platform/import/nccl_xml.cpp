#include <fmt/core.h>

#include <map>
#include <set>

#include "core/xml.hpp"
#include "platform/import/inventory.hpp"

namespace collsim {
namespace {

constexpr int max_depth = 16;
constexpr size_t max_parts = 1024;
constexpr int max_links = 1000;

std::string lowered(const pugi::xml_attribute& attribute) { return lower_case(attribute.value()); }

std::optional<Cpu> maker_of(const pugi::xml_node& cpu) {
  if (lowered(cpu.attribute("arch")) == "arm64") return Cpu::arm;
  if (lowered(cpu.attribute("vendor")) == "authenticamd") return Cpu::amd;
  if (lowered(cpu.attribute("vendor")) == "genuineintel") return Cpu::intel;
  return std::nullopt;
}

// What NCCL plans with between sockets: for Intel, by Emerald Rapids, Sapphire Rapids, Skylake onward, and older.
std::optional<Rate> socket_rate_of(const pugi::xml_node& cpu) {
  const std::optional<Cpu> maker = maker_of(cpu);
  const int model = cpu.attribute("modelid").as_int();
  if (!maker || (maker == Cpu::intel && model <= 0)) return std::nullopt;
  if (maker != Cpu::intel) return gigabytes_per_second(maker == Cpu::amd ? 16 : 6);
  return gigabytes_per_second(model == 0xcf ? 40 : model == 0x8f ? 22 : model >= 0x55 ? 10 : 6);
}

class TopologyReader {
 public:
  TopologyReader(const std::string& text, const std::string& path) : file_(text, path) {}

  NodeInventory read() {
    const pugi::xml_node system = file_.root();
    if (std::string_view(system.name()) == "platform")
      file_.fail(system, "this is a SimGrid platform, which needs no import; give its path as 'platform'");
    if (std::string_view(system.name()) != "system" || !system.child("cpu"))
      file_.fail(system, "an NCCL topology is a <system> with at least one <cpu>");
    read_sockets(system);
    drop_idle_gpus();
    drop_slow_nics();
    if (gpus_.empty()) assume_gpus();
    join_ports();
    inventory_.devices = number(gpus_, &PcieBranch::devices, &PcieBranch::device_bandwidths);
    inventory_.nics = number(nics_, &PcieBranch::nics, &PcieBranch::nic_bandwidths);
    for (const Part& gpu : gpus_) read_model(gpu);
    read_gpu_links();
    note_unused_settings();
    return inventory_;
  }

 private:
  struct Part {
    int index = 0;  ///< as the driver counts, where the file says
    std::string bus;
    size_t branch = 0;
    pugi::xml_node pci;
    pugi::xml_node detail;  ///< its <gpu> or <net>; vendors' files have none
    Rate rate;              ///< of its link; 0 if unknown
  };

  int integer(const pugi::xml_node& node, const char* name, int fallback, int most) const {
    if (*node.attribute(name).value() == '\0') return fallback;
    return as::integer(-1, most).parse(file_.attribute(node, name));
  }

  // A kind of omission is reported once, with its first line.
  void omit(const pugi::xml_node& node, const std::string& what) {
    if (omitted_.insert(what).second) inventory_.omit(fmt::format("line {}: {}", file_.locate(node).line, what));
  }

  void omit_children_but(const pugi::xml_node& node, std::initializer_list<std::string_view> known) {
    for (const pugi::xml_node& child : node.children())
      if (child.type() == pugi::node_element && std::ranges::count(known, child.name()) == 0)
        omit(child, fmt::format("<{}> in <{}> is not read", child.name(), node.name()));
  }

  // A dump of an NVLink domain holds several hosts.
  void read_sockets(const pugi::xml_node& system) {
    const std::string first_host = system.child("cpu").attribute("host_hash").value();
    std::set<std::string> hosts;
    int socket = 0;
    omit_children_but(system, {"cpu"});
    for (const pugi::xml_node& cpu : system.children("cpu")) {
      hosts.insert(cpu.attribute("host_hash").value());
      if (first_host != cpu.attribute("host_hash").value()) continue;
      omit_children_but(cpu, {"pci", "nic"});
      inventory_.cpu = maker_of(cpu);
      inventory_.socket_rate = socket_rate_of(cpu);
      const size_t direct = inventory_.tree.size();
      inventory_.tree.push_back({.socket = socket++, .has_switch = false});
      for (const pugi::xml_node& nic : cpu.children("nic")) add_ports(nic, {}, direct);
      for (const pugi::xml_node& pci : cpu.children("pci")) read_pci(pci, direct, 0);
    }
    inventory_.domain = static_cast<int>(hosts.size());
    if (hosts.size() > 1) inventory_.assume(fmt::format("all {} hosts of the file are like the first", hosts.size()));
  }

  size_t add_switch(size_t above, Rate rate) {
    PcieBranch branch{.socket = inventory_.tree[above].socket, .bandwidth = rate};
    if (inventory_.tree[above].has_switch) branch.parent = static_cast<int>(above);
    inventory_.tree.push_back(branch);
    return inventory_.tree.size() - 1;
  }

  void read_pci(const pugi::xml_node& pci, size_t branch, int depth) {
    if (depth > max_depth) file_.fail(pci, fmt::format("PCIe switches are nested more than {} deep", max_depth));
    if (gpus_.size() + nics_.size() + inventory_.tree.size() > max_parts)
      file_.fail(pci, fmt::format("there are over {} devices", max_parts));
    if (pci.child("pci")) {
      omit_children_but(pci, {"pci"});
      const size_t below = add_switch(branch, rate_of(pci));
      for (const pugi::xml_node& child : pci.children("pci")) read_pci(child, below, depth + 1);
      return;
    }
    omit_children_but(pci, {"gpu", "nic"});
    const std::string kind = lowered(pci.attribute("class"));
    const std::string bus = lowered(pci.attribute("busid"));
    if (pci.child("gpu") || kind.starts_with("0x03") || kind.starts_with("0x12")) {
      gpus_.push_back(
          {integer(pci.child("gpu"), "dev", 0, max_parts), bus, branch, pci, pci.child("gpu"), rate_of(pci)});
      if (pci.child("gpu").next_sibling("gpu")) omit(pci, "the partitions of a GPU count as one GPU");
    } else if (pci.child("nic").child("net")) {
      add_ports(pci.child("nic"), pci, branch);
    } else if (kind.starts_with("0x02") || kind.empty()) {
      if (kind.empty()) inventory_.assume("a PCI device without a class is a NIC");
      nics_.push_back({0, bus, branch, pci, {}, rate_of(pci)});
    } else if (!kind.starts_with("0x0604")) {
      omit(pci, "a PCI device that is neither a GPU nor a NIC is left out");
    }
  }

  void add_ports(const pugi::xml_node& nic, const pugi::xml_node& pci, size_t branch) {
    omit_children_but(nic, {"net"});
    for (const pugi::xml_node& net : nic.children("net"))
      nics_.push_back(
          {integer(net, "dev", 0, max_parts), lowered(pci.attribute("busid")), branch, pci, net, rate_of(pci)});
  }

  // "16 GT/s" and "16.0 GT/s PCIe" are one bit a lane in each transfer, but the first two generations spend a fifth on
  // their code. Width 0 stands for 16.
  Rate rate_of(const pugi::xml_node& pci) {
    double transfers = pci.attribute("link_speed").as_double();
    const int lanes = integer(pci, "link_width", 0, 64);
    if (!(transfers >= 1 && transfers <= 1024)) {
      if (lanes <= 0) return {};
      inventory_.assume("a PCIe link with a width but no known speed runs at 8 GT/s, as NCCL takes it");
      transfers = 8;
    }
    if (*pci.attribute("link_width").value() == '\0') inventory_.assume("a PCIe link without a width has 16 lanes");
    return gigabytes_per_second(transfers * (lanes > 0 ? lanes : 16) / (transfers < 8 ? 10 : 8));
  }

  void drop_idle_gpus() {
    const auto is_idle = [](const Part& gpu) { return gpu.detail && !gpu.detail.attribute("rank"); };
    if (!std::ranges::all_of(gpus_, is_idle) && std::erase_if(gpus_, is_idle) > 0)
      inventory_.assume("GPUs without a rank are left out, as NCCL leaves them out");
  }

  void drop_slow_nics() {
    const auto megabits = [&](const Part& nic) { return integer(nic.detail, "speed", 0, 100'000'000); };
    int fastest = 0;
    for (const Part& nic : nics_) fastest = std::max(fastest, megabits(nic));
    if (fastest == 0) return;
    inventory_.nic_rate = Rate(fastest * 1e6 / 8);
    const auto is_slow = [&](const Part& nic) { return megabits(nic) < fastest; };
    const auto first = std::ranges::find_if(nics_, is_slow);
    if (first == nics_.end()) return;
    omit(
        first->detail ? first->detail : first->pci,
        fmt::format("{} of the {} network ports are left out, since they are slower than {} Mb/s and a platform's NICs "
                    "have one rate",
                    std::ranges::count_if(nics_, is_slow), nics_.size(), fastest));
    inventory_.assume("NICs slower than the fastest carry no collectives");
    std::erase_if(nics_, is_slow);
  }

  void assume_gpus() {
    for (size_t branch = 0; branch < inventory_.tree.size(); ++branch)
      if (inventory_.tree[branch].has_switch && !inventory_.tree[branch].parent) gpus_.push_back({.branch = branch});
    if (gpus_.empty()) file_.fail(file_.root(), "the file lists no GPU, and no PCIe switch that could hold one");
    inventory_.assume("the file lists no GPUs, so each PCIe switch gets one");
  }

  // The ports of a card share its link, as if behind a switch.
  void join_ports() {
    std::map<pugi::xml_node, size_t> cards;
    for (Part& port : nics_) {
      if (!port.pci || std::ranges::count(nics_, port.pci, &Part::pci) == 1) continue;
      if (!cards.contains(port.pci)) cards[port.pci] = add_switch(port.branch, port.rate);
      port.branch = cards[port.pci];
    }
  }

  int number(std::vector<Part>& parts, std::vector<int> PcieBranch::*members, std::vector<Rate> PcieBranch::*rates) {
    std::ranges::stable_sort(parts, {}, [](const Part& part) { return std::tie(part.index, part.bus); });
    int count = 0;
    for (const Part& part : parts) {
      const std::optional<Rate> c2c = c2c_rate_of(part);
      (inventory_.tree[part.branch].*members).push_back(count++);
      (inventory_.tree[part.branch].*rates).push_back(c2c.value_or(part.rate));
      if (!c2c && part.rate > inventory_.pcie_rate.value_or(Rate())) inventory_.pcie_rate = part.rate;
    }
    return count;
  }

  // On Grace, that link takes the place of PCIe between a GPU and its CPU.
  std::optional<Rate> c2c_rate_of(const Part& gpu) {
    const pugi::xml_node c2c = gpu.detail.child("c2c");
    if (!c2c) return std::nullopt;
    const double megabytes = 1.0 * integer(c2c, "count", 0, max_links) * integer(c2c, "bw", 0, 100'000'000);
    if (megabytes > 0 && !inventory_.tree[gpu.branch].has_switch) return Rate(megabytes * 1e6);
    omit(c2c, "this C2C link is left out, so its GPU reaches the CPU by PCIe");
    return std::nullopt;
  }

  // In RCCL's files, `sm` counts compute units.
  void read_model(const Part& gpu) {
    const GpuModel* model = gpu_of_pci_id(lowered(gpu.pci.attribute("vendor")), lowered(gpu.pci.attribute("device")));
    if (gpu.detail.attribute("gcn") || (gpu.detail.child("xgmi") && !model))
      model = &gpu_of_gcn(lowered(gpu.detail.attribute("gcn")));
    else if (const int sm = integer(gpu.detail, "sm", 0, 1000); sm > 0 && !(model && model->is_amd))
      model = &gpu_of_capability(sm);
    if (!inventory_.gpu) inventory_.gpu = model;
    if (model && model != inventory_.gpu) omit(gpu.pci, "the GPUs are of several kinds, and all count as the first");
    if (gpu.detail) inventory_.lists_links = true;
    omit_children_but(gpu.detail, {"nvlink", "xgmi", "c2c"});
  }

  // Adds those to other GPUs to `peers`, and returns the number that lead to switches.
  int count_links(const Part& gpu, std::vector<int>& peers) {
    int to_switches = 0;
    for (const pugi::xpath_node& found : gpu.detail.select_nodes("nvlink | xgmi")) {
      const pugi::xml_node link = found.node();
      const int count = std::max(0, integer(link, "count", 1, max_links));
      const auto peer = std::ranges::find(gpus_, lowered(link.attribute("target")), &Part::bus);
      const bool is_switch = lowered(link.attribute("tclass")) == "0x068000";
      if (!is_switch && (peer == gpus_.end() || &*peer == &gpu)) {
        omit(link, "a link that leads to neither a switch nor another of these GPUs is left out");
        continue;
      }
      int& links = is_switch ? to_switches : peers[peer - gpus_.begin()];
      links = std::min(links + count, max_links);
    }
    return to_switches;
  }

  void read_gpu_links() {
    std::vector<std::vector<int>> mesh(gpus_.size(), std::vector<int>(gpus_.size()));
    std::set<int> to_switches;
    for (size_t gpu = 0; gpu < gpus_.size(); ++gpu) to_switches.insert(count_links(gpus_[gpu], mesh[gpu]));
    bool has_mesh = false;
    for (size_t a = 0; a < gpus_.size(); ++a)
      for (size_t b = 0; b < a; ++b) {
        const int fewer = std::min(mesh[a][b], mesh[b][a]);
        const int more = std::max(mesh[a][b], mesh[b][a]);
        if (fewer != more) omit(gpus_[a].pci, "two GPUs disagree on the links between them; the larger count is used");
        mesh[a][b] = mesh[b][a] = more;
        has_mesh |= more > 0;
      }
    inventory_.set_switch_links(to_switches);
    if (has_mesh && inventory_.switch_links > 0)
      inventory_.omit("the GPUs have a switch, so their direct links are left out");
    if (has_mesh) inventory_.mesh = std::move(mesh);
    if (inventory_.domain > 1 && inventory_.lists_links && inventory_.switch_links == 0)
      inventory_.omit("no switch joins the hosts' GPUs, so each host is a node of its own");
  }

  void note_unused_settings() {
    for (const std::vector<Part>* parts : {&gpus_, &nics_})
      for (const Part& part : *parts)
        if (!nics_.empty() && lowered(part.detail.attribute("gdr")) == "0")
          omit(part.detail, "gdr=\"0\" is not used: traffic to the network is not staged through host memory");
    for (const Part& nic : nics_) {
      if (nic.detail.attribute("coll").as_int() > 0)
        omit(nic.detail, "coll=\"1\" is not used: set fabric.sharp to true if your jobs enable CollNet");
      if (nic.detail.attribute("rail") || nic.detail.attribute("plane"))
        omit(nic.detail, "'rail' and 'plane' are not used; describe the network under 'fabric'");
      const double latency = nic.detail.attribute("latency").as_double();
      if (latency > 0 && latency < 1e6)
        inventory_.declared_latency = std::max(inventory_.declared_latency, microseconds(latency));
    }
  }

  XmlFile file_;
  NodeInventory inventory_;
  std::vector<Part> gpus_;
  std::vector<Part> nics_;
  std::set<std::string> omitted_;
};

}  // namespace

NodeInventory read_nccl_xml(const std::string& text, const std::string& path) {
  return TopologyReader(text, path).read();
}

}  // namespace collsim
