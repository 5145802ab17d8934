#include "run/links.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

namespace collsim {

Rate rate_alone(const Platform& platform, std::span<const ResourceId> links, Rate cap) {
  std::map<ResourceId, double> crossings;
  for (const ResourceId link : links) cap = std::min(cap, platform.capacities()[link] / ++crossings[link]);
  return cap;
}

Seconds busy_time(const Observation& seen, ResourceId link) {
  return Seconds(seen.timeline.link_bytes[link] / seen.platform.capacities()[link].value());
}

std::vector<ResourceId> busiest_links(const Observation& seen, size_t most) {
  std::vector<ResourceId> links(seen.timeline.link_bytes.size());
  std::iota(links.begin(), links.end(), 0);
  std::erase_if(links, [&](ResourceId link) { return seen.timeline.link_bytes[link] == 0; });
  std::vector<ResourceId> busiest(std::min(most, links.size()));
  const auto place = [&](ResourceId link) { return std::pair(-busy_time(seen, link).value(), link); };
  std::ranges::partial_sort_copy(links, busiest, {}, place, place);
  return busiest;
}

Json link_fields(const Observation& seen, ResourceId link) {
  const Seconds period = time_per_call(seen.timeline, Timing::max, 0, seen.conditions.iterations);
  return {{"link", seen.platform.network().link_name(link)},
          {"bytes", std::llround(seen.timeline.link_bytes[link])},
          {"utilisation", busy_time(seen, link) / period}};
}

}  // namespace collsim
