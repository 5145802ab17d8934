#include "report/platform_simgrid.hpp"

#include <fmt/core.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

namespace collsim {
namespace {

constexpr int max_exported_ranks = 256;
constexpr FlopRate speed_of_free_arithmetic{1e18};

constexpr const char* prologue = R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- For collsim's network model, configure SimGrid with
     network/model:CM02 network/crosstraffic:0 network/TCP-gamma:1e30 -->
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

template <class Visit>
void for_each_route(const Platform& platform, Visit visit) {
  Route route;
  for (Rank from = 0; from < platform.ranks(); ++from)
    for (Rank to = 0; to < platform.ranks(); ++to) {
      if (from == to) continue;
      platform.route(from, to, any_rail, route);
      visit(from, to, route);
    }
}

}  // namespace

std::string platform_simgrid_xml(const Platform& platform) {
  if (platform.ranks() > max_exported_ranks)
    throw InputError(fmt::format("the file lists a route for every pair, so it holds at most {} ranks, not {}",
                                 max_exported_ranks, platform.ranks()));
  pugi::xml_document document;
  const pugi::xml_node zone =
      add(add(document, "platform", {{"version", "4.1"}}), "zone", {{"id", "collsim"}, {"routing", "Full"}});

  const FlopRate speed = std::min(platform.spec().device.compute_rate, speed_of_free_arithmetic);
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    const double share = platform.capacities()[platform.processor(rank)] / Platform::full_speed;
    add(zone, "host", {{"id", host_id(rank)}, {"speed", fmt::format("{}f", speed.value() * share)}});
  }

  std::map<ResourceId, std::string> ids;
  for_each_route(platform, [&](Rank /*from*/, Rank /*to*/, const Route& route) {
    for (const ResourceId id : route.resources) ids[id];
  });
  for (auto& [id, name] : ids) {
    name = link_id(platform.network(), id);
    add(zone, "link",
        {{"id", name},
         {"bandwidth", fmt::format("{}Bps", platform.capacities()[id].value())},
         {"latency", fmt::format("{}s", platform.network().link(id).latency.value())}});
  }

  for_each_route(platform, [&](Rank from, Rank to, const Route& route) {
    const pugi::xml_node element =
        add(zone, "route", {{"src", host_id(from)}, {"dst", host_id(to)}, {"symmetrical", "NO"}});
    for (const ResourceId id : route.resources) add(element, "link_ctn", {{"id", ids[id]}});
  });

  std::ostringstream text;
  text << prologue;
  document.save(text, "  ", pugi::format_default | pugi::format_no_declaration);
  return text.str();
}

}  // namespace collsim
