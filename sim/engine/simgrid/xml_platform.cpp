#include "engine/simgrid/xml_platform.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/files.hpp"
#include "core/xml.hpp"
#include "engine/simgrid/xml_query.hpp"
#include "platform/export_record.hpp"
#include "platform/foreign.hpp"

namespace collsim {
namespace {

constexpr int max_cores = 4096;

class SimGridFile {
 public:
  explicit SimGridFile(PlatformSpec& spec)
      : spec_(spec),
        name_(parse_text(*spec.foreign.file)),
        path_(path_named_by(*spec.foreign.file)),
        file_(read_file(path_, spec.foreign.file->where), path_) {}

  void load() {
    if (std::string_view(file_.root().name()) != "platform")
      file_.fail(file_.root(), "a SimGrid file holds a <platform>; `collsim platform import` reads a node's topology");
    hosts_ = simgrid_hosts(path_);
    machine_.hosts.resize(hosts_.size());
    tiers_ = {spec_.network.tier};
    const pugi::xml_node zone = file_.root().find_child_by_attribute("zone", "id", "collsim");
    if (zone) leave_base_hardware();
    const double efficiency = spec_.network.efficiency;
    if (const pugi::xml_node record = zone.find_child_by_attribute("prop", "id", property::machine))
      read_exported(zone, read_export_record(file_.attribute(record, "value")));
    else
      read_plain(zone);
    warn_of_unused();

    machine_.group_hosts();
    machine_.routes_among_first = [path = path_, tiers = tiers_, rails = rails_, efficiency](int hosts, bool loopback) {
      RouteTable table = simgrid_routes(path, {hosts, loopback, rails});
      table.tiers = tiers;
      for (Link& link : table.links) {
        link.capacity = link.capacity * efficiency;
        link.tier = std::clamp(link.tier, 0, static_cast<int>(tiers.size()) - 1);
      }
      return table;
    };
    spec_.foreign.hosts = static_cast<int>(hosts_.size());
    spec_.foreign.machine = std::make_shared<ForeignMachine>(std::move(machine_));
  }

 private:
  bool is_stated(const char* key) const { return spec_.foreign.stated->find(key) != nullptr; }
  void warn(const std::string& what) { spec_.foreign.warnings.push_back(name_ + " " + what); }

  // An exported file's rates and order of hosts already follow from these keys.
  void leave_base_hardware() {
    if (!is_stated("efficiency")) spec_.network.efficiency = 1;
    if (!is_stated("faults")) spec_.faults.clear();
    if (!is_stated("placement")) spec_.placement.reset();
    if (!is_stated("placement_list")) spec_.placement_list.clear();
  }

  void set_speeds(FlopRate full) {
    for (size_t host = 0; host < hosts_.size(); ++host)
      if (hosts_[host].speed > FlopRate() && full > FlopRate())
        machine_.hosts[host].compute_speed = hosts_[host].speed / full;
  }

  void read_plain(const pugi::xml_node& exported_zone) {
    for (size_t host = 0; host < hosts_.size(); ++host)
      machine_.hosts[host].cores = std::min(hosts_[host].cores, max_cores);
    set_speeds(hosts_[0].speed);
    if (spec_.device.compute_rate == DeviceSpec().compute_rate && hosts_[0].speed > FlopRate())
      spec_.device.compute_rate = hosts_[0].speed;
    if (exported_zone.select_node("link[contains(@id, '.gpu') or contains(@id, '.dev')]"))
      warn(
          "was exported without its nodes and rails, so each rank counts as a node and times may differ; export it "
          "again");
  }

  void read_exported(const pugi::xml_node& zone, ExportRecord record) {
    read_seats(zone, record.machine);
    set_speeds(record.compute_rate);
    if (!is_stated("compute_rate"))
      spec_.device.compute_rate =
          record.compute_rate < speed_of_free_arithmetic ? record.compute_rate : DeviceSpec().compute_rate;
    NodeOutline& node = record.machine.node;
    spec_.node.gpu = node.gpu = is_stated("node.gpu") ? spec_.node.gpu : node.gpu;
    spec_.node.cpu = node.cpu = is_stated("node.cpu") ? spec_.node.cpu : node.cpu;
    spec_.node.domain = record.domain;
    spec_.node.link.latency = record.node_latency;
    record.network.efficiency *= spec_.network.efficiency;
    spec_.network = record.network;
    tiers_ = record.tiers;
    rails_ = record.rails;
    machine_.exported = std::move(record.machine);
    if (record.software != software_digest(spec_))
      warn(fmt::format(
          "was exported from '{}' with other software costs or copy rates, which the file does not hold. For "
          "the same times, give that platform as 'base', with the same such keys, and the file as 'simgrid'",
          record.origin));
  }

  void read_seats(const pugi::xml_node& zone, Machine& machine) {
    std::map<std::string, pugi::xml_node> elements;
    for (const pugi::xml_node& host : zone.children("host")) elements[host.attribute("id").value()] = host;
    std::set<std::pair<int, int>> taken;
    for (size_t host = 0; host < hosts_.size(); ++host) {
      const pugi::xml_node element = elements[hosts_[host].name];
      const pugi::xml_node written = element.find_child_by_attribute("prop", "id", property::slot);
      if (!written || hosts_[host].cores > 1)
        file_.fail(element ? element : zone,
                   fmt::format("in an exported file, host '{}' needs one core and the property {}; to make each host a "
                               "node, delete the property {}",
                               hosts_[host].name, property::slot, property::machine));
      const SlotRecord slot = read_seat_record(file_.attribute(written, "value"), machine);
      if (!taken.emplace(slot.node, slot.device).second) file_.fail(written, "an earlier host has the same slot");
      machine.slots.push_back(slot);
      machine_.hosts[host].memory_speed = slot.speed;
    }
  }

  void warn_of_unused() {
    static constexpr std::array unused{std::pair("//*[@speed_file or @availability_file or @state_file or "
                                                 "@bandwidth_file or @latency_file] | //trace_connect",
                                                 "a profile"),
                                       std::pair("//config/prop", "a setting of SimGrid's"),
                                       std::pair("//link[@sharing_policy = 'WIFI']", "WIFI sharing")};
    for (const auto& [query, what] : unused)
      if (const pugi::xml_node found = file_.root().select_node(query).node())
        warn(fmt::format("has {} on line {}, which collsim does not apply", what, file_.locate(found).line));
    for (const char* key : {"bandwidth", "latency", "fabric", "dcn", "routing", "pxn", "node.devices", "node.nics",
                            "node.bandwidth", "node.latency", "node.pcie"})
      if (is_stated(key)) warn(fmt::format("gives the hosts, links and routes, so '{}' does not change them", key));
  }

  PlatformSpec& spec_;
  std::string name_;
  std::string path_;
  XmlFile file_;
  std::vector<SimGridHost> hosts_;
  ForeignMachine machine_;
  std::vector<std::string> tiers_;
  int rails_ = 0;
};

}  // namespace

void load_simgrid_xml(PlatformSpec& spec) { SimGridFile(spec).load(); }

}  // namespace collsim
