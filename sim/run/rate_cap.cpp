#include "run/rate_cap.hpp"

#include <map>

#include "run/links.hpp"
#include "schedule/streams.hpp"

namespace collsim {
namespace {

// A cap that is this close to the links' rate, or a transfer that sharing slows by more, counts as the links' doing.
constexpr double cap_margin = 1.05;

Seconds time_on_links(const Platform& platform, const Flow& flow) {
  return Seconds(flow.bytes / rate_alone(platform, flow.resources).value());
}

// The middle slices of a chain or a tree keep the pace of its slowest hop, which may well be set by that hop's links.
std::vector<Seconds> slowest_hops(const Observation& seen) {
  std::vector<Seconds> slowest(seen.schedule.streams.size());
  for (const ScheduledOp& op : seen.schedule.operations)
    if (const int stream = seen.schedule.traits_of(op).stream; stream != no_stream)
      slowest[stream] = std::max(slowest[stream], time_on_links(seen.platform, seen.costs.of(op).transfer(op).flow));
  return slowest;
}

}  // namespace

std::optional<RateCap> rate_cap(const Observation& seen, const std::vector<PathSegment>& path) {
  const std::vector<Seconds> slowest = slowest_hops(seen);
  RateCap cap;
  double bytes = 0;
  Seconds uncapped;
  Seconds longest;
  for (size_t part = 0; part < path.size(); ++part) {
    const PathSegment& segment = path[part];
    if (segment.term != Term::transfer || !segment.op) continue;
    const ScheduledOp op = seen.schedule.operations[*segment.op];
    CostModel& costs = seen.costs.of(op);
    const Traits& traits = seen.schedule.traits_of(op);
    const Flow flow = costs.transfer(op).flow;
    const Seconds time = segment.length();
    const Seconds on_links =
        has_many_slices(seen.schedule, traits) ? slowest[traits.stream] : time_on_links(seen.platform, flow);
    const bool is_shared = part + 1 < path.size() && path[part + 1].term == Term::contention &&
                           path[part + 1].end - segment.begin > time * cap_margin;
    if (is_shared || time <= on_links * cap_margin) continue;
    // The flow of a striped message is only one stripe.
    bytes += op.action == Action::circulate ? flow.bytes : costs.bytes_on_wire(op);
    cap.time += time;
    uncapped += on_links;
    if (time > longest) cap.cause = costs.what_caps();
    longest = std::max(longest, time);
  }
  if (uncapped == Seconds()) return std::nullopt;
  cap.rate = Rate(bytes / cap.time.value());
  cap.link_rate = Rate(bytes / uncapped.value());
  return cap;
}

}  // namespace collsim
