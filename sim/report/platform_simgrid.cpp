#include "report/platform_simgrid.hpp"

#include <fmt/format.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "platform/export_record.hpp"

namespace collsim {
namespace {

constexpr int max_exported_ranks = 256;

constexpr const char* prologue = R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- For collsim's network model, configure SimGrid with
     network/model:CM02 network/crosstraffic:0 network/TCP-gamma:1e30
     Bandwidths are the usable ones. The properties are for collsim, when it reads this file back. -->
)";

// smpirun deals out ranks in the alphabetical order of the hosts.
std::string host_id(Rank rank) { return fmt::format("rank{:03}", rank); }

// SimGrid's parser and scripts trip over most punctuation; the number keeps apart names that are then alike.
std::string link_id(const Network& network, ResourceId id) {
  const Link link = network.link(id);
  std::string name = link.to.empty() ? link.from : link.from + "-" + link.to;
  for (char& c : name)
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '.' && c != '-') c = '_';
  return fmt::format("{}_{}", name, id);
}

pugi::xml_node add(pugi::xml_node parent, const char* name,
                   std::initializer_list<std::pair<const char*, std::string>> attributes) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = value.c_str();
  return element;
}

void add_property(pugi::xml_node parent, const std::string& id, const std::string& value) {
  add(parent, "prop", {{"id", id}, {"value", value}});
}

int rails_of(const Machine& machine) {
  int rails = machine.node.nics;
  for (const auto& entry : machine.unlike_nodes) rails = std::max(rails, entry.second.nics);
  return rails;
}

class SimGridWriter {
 public:
  explicit SimGridWriter(const Platform& platform) : platform_(platform) {}

  std::string write() {
    add_property(zone_, property::machine, export_record_text(platform_, rails_));
    for (Rank rank = 0; rank < platform_.ranks(); ++rank) add_host(rank);
    for (const auto& [id, link] : links_) add_link(id, link);
    for (const auto& [delay, number] : delays_)
      add(zone_, "link",
          {{"id", delay_id(number)},
           {"bandwidth", "1e30Bps"},
           {"latency", fmt::format("{}s", delay.value())},
           {"sharing_policy", "FATPIPE"}});
    for (Rank from = 0; from < platform_.ranks(); ++from)
      for (Rank to = 0; to < platform_.ranks(); ++to)
        if (from != to) add_route(from, to);

    std::ostringstream text;
    text << prologue;
    document_.save(text, "  ", pugi::format_default | pugi::format_no_declaration);
    return text.str();
  }

 private:
  struct UsedLink {
    std::string id;
    Seconds latency;
    int tier = 0;
  };

  static std::string delay_id(ResourceId number) { return fmt::format("delay_{}", number); }

  // SimGrid adds up the links' latencies, so what a route has beyond them becomes a link that never limits.
  std::vector<ResourceId> links_between(Rank from, Rank to, int rail) {
    constexpr Seconds rounding{1e-15};
    Route route;
    platform_.route(from, to, rail, route);
    for (const ResourceId id : route.resources) {
      if (!links_.contains(id)) {
        const Link link = platform_.network().link(id);
        links_[id] = {link_id(platform_.network(), id), link.latency, link.tier};
      }
      route.latency = route.latency - links_[id].latency;
    }
    if (route.latency > rounding)
      route.resources.push_back(
          delays_.try_emplace(route.latency, platform_.link_count() + delays_.size()).first->second);
    return route.resources;
  }

  void add_host(Rank rank) {
    const FlopRate speed = std::min(platform_.spec().device.compute_rate, speed_of_free_arithmetic);
    const double share = platform_.capacities()[platform_.processor(rank)] / Platform::full_speed;
    const pugi::xml_node host =
        add(zone_, "host", {{"id", host_id(rank)}, {"speed", fmt::format("{}f", speed.value() * share)}});
    add_property(host, property::slot, slot_record_text(platform_, rank));
    std::vector<std::vector<std::string>> on_rails(rails_, std::vector<std::string>(platform_.ranks()));
    for (Rank to = 0; to < platform_.ranks(); ++to) {
      if (to == rank) continue;
      const std::vector<ResourceId> usual = links_between(rank, to, any_rail);
      for (int rail = 0; rail < rails_; ++rail)
        if (const std::vector<ResourceId> links = links_between(rank, to, rail); links != usual)
          on_rails[rail][to] = fmt::format("{}", fmt::join(links, " "));
    }
    for (int rail = 0; rail < rails_; ++rail)
      if (!std::ranges::all_of(on_rails[rail], &std::string::empty))
        add_property(host, property::rail + std::to_string(rail), join(on_rails[rail], ";"));
  }

  void add_link(ResourceId id, const UsedLink& link) {
    const pugi::xml_node element = add(zone_, "link",
                                       {{"id", link.id},
                                        {"bandwidth", fmt::format("{}Bps", platform_.capacities()[id].value())},
                                        {"latency", fmt::format("{}s", link.latency.value())}});
    add_property(element, property::tier, std::to_string(link.tier));
    if (platform_.network().is_nic_link(id)) add_property(element, property::nic, "true");
  }

  void add_route(Rank from, Rank to) {
    const pugi::xml_node route =
        add(zone_, "route", {{"src", host_id(from)}, {"dst", host_id(to)}, {"symmetrical", "NO"}});
    for (const ResourceId id : links_between(from, to, any_rail))
      add(route, "link_ctn", {{"id", links_.contains(id) ? links_[id].id : delay_id(id)}});
  }

  const Platform& platform_;
  int rails_ = rails_of(platform_.machine());
  pugi::xml_document document_;
  pugi::xml_node zone_ =
      add(add(document_, "platform", {{"version", "4.1"}}), "zone", {{"id", "collsim"}, {"routing", "Full"}});
  std::map<ResourceId, UsedLink> links_;
  std::map<Seconds, ResourceId> delays_;  ///< numbered after the links
};

}  // namespace

std::string platform_simgrid_xml(const Platform& platform) {
  if (platform.ranks() > max_exported_ranks)
    throw InputError(fmt::format("the file lists a route for every pair, so it holds at most {} ranks, not {}",
                                 max_exported_ranks, platform.ranks()));
  return SimGridWriter(platform).write();
}

}  // namespace collsim
