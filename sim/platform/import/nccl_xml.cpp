#include <fmt/core.h>

#include <set>

#include "core/xml.hpp"
#include "platform/import/survey.hpp"

namespace collsim {
namespace {

constexpr int max_depth = 16;
constexpr size_t max_parts = 1024;

std::string lowered(const pugi::xml_attribute& attribute) { return lower_case(attribute.value()); }

std::optional<Cpu> maker_of(const pugi::xml_node& cpu) {
  if (lowered(cpu.attribute("arch")) == "arm64") return Cpu::arm;
  if (lowered(cpu.attribute("vendor")) == "authenticamd") return Cpu::amd;
  if (lowered(cpu.attribute("vendor")) == "genuineintel") return Cpu::intel;
  return std::nullopt;
}

// The high byte of a PCI device number tells NVIDIA's chips apart.
std::optional<Gpu> generation_of_chip(const std::string& device) {
  for (const auto& [prefix, gpu] : {std::pair("0x1d", Gpu::volta), std::pair("0x20", Gpu::ampere),
                                    std::pair("0x23", Gpu::hopper), std::pair("0x29", Gpu::blackwell)})
    if (device.starts_with(prefix)) return gpu;
  return std::nullopt;
}

class TopologyReader {
 public:
  TopologyReader(const std::string& text, const std::string& path) : file_(text, path) {}

  Survey read() {
    const pugi::xml_node system = file_.root();
    if (std::string_view(system.name()) == "platform")
      file_.fail(system, "this is a SimGrid platform, which needs no import; give its path as 'platform'");
    if (std::string_view(system.name()) != "system" || !system.child("cpu"))
      file_.fail(system, "an NCCL topology is a <system> with at least one <cpu>");
    read_sockets(system);
    drop_idle_gpus();
    drop_slow_nics();
    if (gpus_.empty()) assume_gpus();
    survey_.devices = number(gpus_, &PcieBranch::devices);
    survey_.nics = number(nics_, &PcieBranch::nics);
    std::erase_if(survey_.tree, [](const PcieBranch& branch) { return branch.devices.empty() && branch.nics.empty(); });
    for (size_t gpu = 0; gpu < gpus_.size(); ++gpu) read_gpu(gpu);
    return survey_;
  }

 private:
  struct Part {
    int index = 0;  ///< as the driver counts, where the file says
    std::string bus;
    size_t branch = 0;
    pugi::xml_node pci;
    pugi::xml_node detail;  ///< its <gpu> or <net>; vendors' files have none
  };

  int integer(const pugi::xml_node& node, const char* name, int fallback, int most) const {
    if (*node.attribute(name).value() == '\0') return fallback;
    return as::integer(-1, most).parse(file_.attribute(node, name));
  }

  // A dump of an NVLink domain holds several hosts, which are alike.
  void read_sockets(const pugi::xml_node& system) {
    const std::string first_host = system.child("cpu").attribute("host_hash").value();
    std::set<std::string> hosts;
    int socket = 0;
    for (const pugi::xml_node& cpu : system.children("cpu")) {
      hosts.insert(cpu.attribute("host_hash").value());
      if (first_host != cpu.attribute("host_hash").value()) continue;
      survey_.cpu = maker_of(cpu);
      const size_t direct = survey_.tree.size();
      survey_.tree.push_back({.socket = socket, .has_switch = false});
      for (const pugi::xml_node& nic : cpu.children("nic")) add_ports(nic, {}, direct);
      for (const pugi::xml_node& pci : cpu.children("pci")) {
        if (pci.child("pci")) survey_.tree.push_back({.socket = socket});
        read_pci(pci, pci.child("pci") ? survey_.tree.size() - 1 : direct, 0);
      }
      ++socket;
    }
    survey_.domain = static_cast<int>(hosts.size());
  }

  void read_pci(const pugi::xml_node& pci, size_t branch, int depth) {
    if (depth > max_depth) file_.fail(pci, fmt::format("PCIe switches are nested more than {} deep", max_depth));
    if (gpus_.size() + nics_.size() > max_parts) file_.fail(pci, fmt::format("there are over {} devices", max_parts));
    if (depth > 1) assume("PCIe switches below another act as one with it");
    for (const pugi::xml_node& child : pci.children("pci")) read_pci(child, branch, depth + 1);
    if (pci.child("pci")) return;
    const std::string kind = lowered(pci.attribute("class"));
    const std::string bus = lowered(pci.attribute("busid"));
    if (pci.child("gpu") || kind.starts_with("0x03")) {
      gpus_.push_back({integer(pci.child("gpu"), "dev", 0, max_parts), bus, branch, pci, pci.child("gpu")});
    } else if (pci.child("nic").child("net")) {
      add_ports(pci.child("nic"), pci, branch);
    } else if (kind.starts_with("0x02") || kind.empty()) {
      if (kind.empty()) assume("a PCI device without a class is a NIC");
      nics_.push_back({0, bus, branch, pci});
    } else {
      return;
    }
    if (const auto rate = rate_of(pci)) survey_.pcie_rate = std::max(*rate, survey_.pcie_rate.value_or(*rate));
  }

  void add_ports(const pugi::xml_node& nic, const pugi::xml_node& pci, size_t branch) {
    for (const pugi::xml_node& net : nic.children("net"))
      nics_.push_back({integer(net, "dev", 0, max_parts), lowered(pci.attribute("busid")), branch, pci, net});
  }

  // "16 GT/s" and "16.0 GT/s PCIe" are one bit a lane in each transfer. Width 0 stands for 16.
  std::optional<Rate> rate_of(const pugi::xml_node& pci) const {
    const double transfers = pci.attribute("link_speed").as_double();
    if (!(transfers >= 1 && transfers <= 1024)) return std::nullopt;
    const int lanes = integer(pci, "link_width", 0, 64);
    return gigabytes_per_second(transfers * (lanes > 0 ? lanes : 16) / 8);
  }

  void drop_idle_gpus() {
    const auto is_idle = [](const Part& gpu) { return gpu.detail && !gpu.detail.attribute("rank"); };
    if (!std::ranges::all_of(gpus_, is_idle) && std::erase_if(gpus_, is_idle) > 0)
      assume("GPUs without a rank are left out, as NCCL leaves them out");
  }

  void drop_slow_nics() {
    const auto megabits = [&](const Part& nic) { return integer(nic.detail, "speed", 0, 100'000'000); };
    int fastest = 0;
    for (const Part& nic : nics_) fastest = std::max(fastest, megabits(nic));
    if (fastest == 0) return;
    survey_.nic_rate = Rate(fastest * 1e6 / 8);
    if (std::erase_if(nics_, [&](const Part& nic) { return megabits(nic) < fastest; }) > 0)
      assume("NICs slower than the fastest carry no collectives, and are left out");
  }

  void assume_gpus() {
    for (size_t branch = 0; branch < survey_.tree.size(); ++branch)
      if (survey_.tree[branch].has_switch) gpus_.push_back({.branch = branch});
    if (gpus_.empty()) file_.fail(file_.root(), "the file lists no GPU, and no PCIe switch that could hold one");
    assume("the file lists no GPUs, so each PCIe switch gets one");
  }

  int number(std::vector<Part>& parts, std::vector<int> PcieBranch::*members) {
    std::ranges::stable_sort(parts, {}, [](const Part& part) { return std::tie(part.index, part.bus); });
    int count = 0;
    for (const Part& part : parts) (survey_.tree[part.branch].*members).push_back(count++);
    return count;
  }

  void read_gpu(size_t index) {
    const Part& gpu = gpus_[index];
    if (const auto generation = generation_of_chip(lowered(gpu.pci.attribute("device")))) survey_.gpu = generation;
    if (const int sm = integer(gpu.detail, "sm", 0, 1000); sm > 0)
      survey_.gpu = sm >= 100 ? Gpu::blackwell : sm >= 90 ? Gpu::hopper : sm >= 80 ? Gpu::ampere : Gpu::volta;
    if (gpu.detail) survey_.lists_nvlinks = true;
    int to_switches = 0;
    for (const pugi::xml_node& nvlink : gpu.detail.children("nvlink")) {
      const int count = std::max(0, integer(nvlink, "count", 1, 1000));
      if (lowered(nvlink.attribute("tclass")) == "0x068000") to_switches = std::min(to_switches + count, 1000);
      const size_t peer = std::ranges::find(gpus_, lowered(nvlink.attribute("target")), &Part::bus) - gpus_.begin();
      if (peer == gpus_.size() || peer == index) continue;
      survey_.mesh.resize(gpus_.size(), std::vector<int>(gpus_.size()));
      survey_.mesh[index][peer] = survey_.mesh[peer][index] = count;
    }
    survey_.switch_links = std::max(survey_.switch_links, to_switches);
  }

  void assume(const std::string& what) {
    if (std::ranges::count(survey_.assumptions, what) == 0) survey_.assumptions.push_back(what);
  }

  XmlFile file_;
  Survey survey_;
  std::vector<Part> gpus_;
  std::vector<Part> nics_;
};

}  // namespace

Survey survey_nccl_xml(const std::string& text, const std::string& path) { return TopologyReader(text, path).read(); }

}  // namespace collsim
