// By custom, and not by rule, a device's description holds its name.
#include <fmt/core.h>

#include <cctype>
#include <unordered_map>

#include "core/text.hpp"
#include "platform/hostlist.hpp"
#include "platform/import/subnet.hpp"
#include "platform/import/text_lines.hpp"

namespace collsim {
namespace {

// Fit for a host list.
std::string plain_name(std::string_view text) {
  constexpr size_t longest = 64;  // as a description is
  std::string name(trimmed(text).substr(0, longest));
  for (char& c : name)
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '.' && c != '-') c = '_';
  return name;
}

bool is_makers_text(const std::string& description) {
  static constexpr std::array marks{"Mellanox Technologies", "ConnectX",      "Connect-IB", "BlueField", "InfiniHost",
                                    "Infiniband HCA",        "InfiniBand HCA"};
  return std::ranges::any_of(marks, [&](const char* mark) { return description.find(mark) != description.npos; });
}

struct AdapterName {
  std::string host;  ///< empty if it names none
  std::string device;
};

AdapterName adapter_name(const std::string& description) {
  const std::string_view text = trimmed(description);
  const std::string host = plain_name(text.substr(0, text.find_first_of(blanks)));
  const bool is_model = host.starts_with("MT") || host == "Mellanox" || host == "NVIDIA" || host == "QLogic" ||
                        host.starts_with("ConnectX");
  const bool is_device = host.size() == text.size() && (host.starts_with("HCA-") || host.starts_with("mlx"));
  if ((is_model && is_makers_text(description)) || is_device || host == "localhost" || host.starts_with("localhost."))
    return {};
  return {host, plain_name(text.substr(host.size()))};
}

// Slurm knows a host without its domain.
void drop_domains(std::vector<SubnetHost>& hosts) {
  const auto short_name = [](const SubnetHost& host) { return host.name.substr(0, host.name.find('.', 1)); };
  std::unordered_map<std::string, int> uses;
  for (const SubnetHost& host : hosts) ++uses[short_name(host)];
  for (SubnetHost& host : hosts)
    if (uses[short_name(host)] == 1) host.name = short_name(host);
}

void order_ports(SubnetHost& host, const Subnet& subnet) {
  std::ranges::stable_sort(host.ports, [&](const HostPort& a, const HostPort& b) {
    return a.name != b.name ? natural_less(a.name, b.name)
                            : subnet.devices[a.adapter].id < subnet.devices[b.adapter].id;
  });
  std::unordered_map<std::string, int> uses;
  for (HostPort& port : host.ports)
    if (const int use = ++uses[port.name]; use > 1) port.name += fmt::format(":{}", use);
}

// By device. If no adapter names its host, each is a host of its own.
std::vector<AdapterName> adapter_names(const Subnet& subnet, Remarks& remarks) {
  std::vector<AdapterName> names(subnet.devices.size());
  std::vector<size_t> unnamed;
  for (size_t i = 0; i < names.size(); ++i) {
    const Subnet::Device& device = subnet.devices[i];
    if (!device.is_adapter || device.description.find("Aggregation Node") != std::string::npos) continue;
    names[i] = adapter_name(device.description);
    if (names[i].host.empty()) unnamed.push_back(i);
  }
  if (unnamed.empty()) return names;
  if (std::ranges::all_of(names, &std::string::empty, &AdapterName::host)) {
    remarks.omit("no adapter's description names its host, so each adapter is a host, called by its id");
    for (const size_t i : unnamed) names[i].host = plain_name(subnet.devices[i].id);
  } else {
    remarks.omit(fmt::format("adapters whose description names no host are left out: {}, the first on line {}",
                             unnamed.size(), subnet.devices[unnamed[0]].line));
  }
  return names;
}

// A managed switch is "MF0;leaf01:MQM8700/U1", and a director's chip "MF0;core1:CS7500/L01/U1".
std::string switch_name_in(std::string description) {
  const size_t colon = description.find(':');
  if (!description.starts_with("MF0;") || colon == description.npos)
    return is_makers_text(description) ? "" : plain_name(description);
  if (description.ends_with("/U1")) description.resize(description.size() - 3);
  std::string slot = description.substr(std::min(description.find('/', colon), description.size()));
  std::ranges::replace(slot, '/', '-');
  return plain_name(description.substr(4, colon - 4) + slot);
}

}  // namespace

std::vector<SubnetHost> hosts_of(const Subnet& subnet, const std::optional<Value>& adapters, Remarks& remarks) {
  const std::vector<std::string> listed = adapters ? expand_hostlist(*adapters) : std::vector<std::string>();
  const std::set<std::string> wanted(listed.begin(), listed.end());
  const std::vector<AdapterName> names = adapter_names(subnet, remarks);
  std::set<std::string> devices;
  std::unordered_map<std::string, std::vector<HostPort>> ports;
  for (int adapter = 0; adapter < std::ssize(names); ++adapter) {
    const auto& [host, device] = names[adapter];
    if (host.empty()) continue;
    devices.insert(device);
    if (adapters && !wanted.contains(device)) continue;
    for (const Subnet::Port& port : subnet.devices[adapter].ports) ports[host].push_back({adapter, port, device});
  }
  for (const std::string& device : listed)
    if (!devices.contains(device))
      adapters->fail(fmt::format("no host has an adapter '{}'; they have {}", device,
                                 brief_hostlist({devices.begin(), devices.end()})));

  std::vector<SubnetHost> hosts;
  for (auto& [name, own] : ports) order_ports(hosts.emplace_back(SubnetHost{name, std::move(own)}), subnet);
  if (hosts.empty()) throw InputError({subnet.path}, "no host has a cable in this subnet");
  drop_domains(hosts);
  std::ranges::sort(hosts, natural_less, &SubnetHost::name);
  return hosts;
}

std::vector<std::string> switch_names(const Subnet& subnet, const std::vector<SubnetHost>& hosts) {
  std::unordered_map<std::string, int> uses{{"", 1}};
  for (const SubnetHost& host : hosts) ++uses[host.name];
  std::vector<std::string> names(subnet.devices.size());
  for (size_t i = 0; i < names.size(); ++i)
    if (!subnet.devices[i].is_adapter) ++uses[names[i] = switch_name_in(subnet.devices[i].description)];
  for (size_t i = 0; i < names.size(); ++i)
    if (uses[names[i]] > 1 || subnet.devices[i].is_adapter) names[i] = plain_name(subnet.devices[i].id);
  return names;
}

}  // namespace collsim
