#include "run/rate_cap.hpp"

#include <map>

#include "engine/costs.hpp"
#include "run/links.hpp"

namespace collsim {
namespace {

// A cap that is this close to the links' rate, or a transfer that sharing slows by more, counts as the links' doing.
constexpr double cap_margin = 1.05;

Seconds time_on_links(const Platform& platform, const Flow& flow) {
  return Seconds(flow.bytes / rate_alone(platform, flow.resources).value());
}

// The middle slices of a chain or a tree keep the pace of its slowest hop, which may well be set by that hop's links.
std::map<const Stream*, Seconds> slowest_hops(const Observation& seen, Costs& costs) {
  std::map<const Stream*, Seconds> slowest;
  for (const Operation& op : seen.schedule.operations)
    if (const Stream* stream = seen.schedule.traits_of(op).stream.get())
      slowest[stream] = std::max(slowest[stream], time_on_links(seen.platform, costs.passage(op).flow));
  return slowest;
}

}  // namespace

std::optional<RateCap> rate_cap(const Observation& seen, const std::vector<PathSegment>& path) {
  Costs costs(seen.schedule, seen.platform, seen.conditions.library);
  Wire wire(seen.schedule, seen.platform);
  const std::map<const Stream*, Seconds> slowest = slowest_hops(seen, costs);
  RateCap cap;
  double bytes = 0;
  Seconds uncapped;
  Seconds longest;
  for (size_t part = 0; part < path.size(); ++part) {
    const PathSegment& segment = path[part];
    if (segment.term != Term::transfer || !segment.op) continue;
    const Operation& op = seen.schedule.operations[*segment.op];
    const Traits& traits = seen.schedule.traits_of(op);
    const Flow flow = costs.passage(op).flow;
    const Seconds time = segment.length();
    const bool is_paced = traits.stream && traits.messages > traits.channels;
    const Seconds on_links = is_paced ? slowest.at(traits.stream.get()) : time_on_links(seen.platform, flow);
    const bool is_shared = part + 1 < path.size() && path[part + 1].term == Term::contention &&
                           path[part + 1].end - segment.begin > time * cap_margin;
    if (is_shared || time <= on_links * cap_margin) continue;
    // The flow of a striped message is only one stripe.
    bytes += op.action == Action::circulate ? flow.bytes : wire.crossing(op).bytes;
    cap.time += time;
    uncapped += on_links;
    if (time > longest) cap.transport = traits.transport;
    longest = std::max(longest, time);
  }
  if (uncapped == Seconds()) return std::nullopt;
  cap.rate = Rate(bytes / cap.time.value());
  cap.link_rate = Rate(bytes / uncapped.value());
  return cap;
}

}  // namespace collsim
