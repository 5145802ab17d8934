#include "run/links.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "run/measures.hpp"

namespace collsim {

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

LinkUse link_use(const Observation& seen, ResourceId link) {
  return {seen.platform.network().link_name(link), Bytes(std::llround(seen.timeline.link_bytes[link])),
          busy_time(seen, link) / time_per_iteration(seen, Timing::max)};
}

}  // namespace collsim
