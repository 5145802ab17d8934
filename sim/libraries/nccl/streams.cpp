#include "libraries/nccl/streams.hpp"

#include <map>

#include "libraries/nccl/slice_costs.hpp"
#include "platform/software.hpp"
#include "schedule/streams.hpp"

namespace collsim {

Streams::Streams(const Schedule& schedule, const Platform& platform)
    : schedule_(schedule), platform_(platform), wire_(schedule, platform) {
  if (!has_streams(schedule)) return;
  std::map<int, std::vector<const Stream*>> rings_by_round;
  for (const Operation& op : schedule.operations) {
    const Traits& traits = schedule.traits_of(op);
    if (!traits.stream) continue;
    if (op.action == Action::circulate) {
      rings_by_round[traits.round].push_back(traits.stream.get());
    } else if (!traits.stream->laps.empty()) {
      paces_[traits.stream.get()].members.push_back(&op);
    } else if (traits.messages > traits.channels) {
      Seconds& slowest = paces_[traits.stream.get()].slowest;
      slowest = std::max(slowest, time_alone(wire_.crossing(op)));
    }
  }

  // The rings of one call run side by side, so each hop's rate is its share of what they all ask of its links.
  std::vector<double> load(platform.link_count());
  for (const auto& [round, rings] : rings_by_round) {
    for (const Stream* ring : rings) {
      Pace& pace = paces_[ring];
      for (const Operation* hop : pace.members) {
        if (!pace.routes.empty() && hop->from == pace.members[0]->from) break;
        Route& route = pace.routes.emplace_back();
        platform.route(hop->from, hop->to, schedule.traits_of(*hop).rail, route);
        pace.resources.insert(pace.resources.end(), route.resources.begin(), route.resources.end());
      }
      pace.flow.weight = schedule.traits_of(*pace.members[0]).channels;
      for (const ResourceId link : pace.resources) load[link] += pace.flow.weight;
    }
    for (const Stream* ring : rings) pace_ring(*ring, paces_[ring], load);
    for (const Stream* ring : rings)
      for (const ResourceId link : paces_[ring].resources) load[link] = 0;
  }
}

Seconds Streams::time_alone(const Crossing& crossing) const {
  Rate rate = crossing.cap;
  for (const ResourceId link : crossing.route.resources) rate = std::min(rate, platform_.capacities()[link]);
  return crossing.pause + Seconds(crossing.bytes / rate.value());
}

// `presence` is, by hop, the share of the time for which another ring's is on the same links.
std::vector<TimedSteps> Streams::time_laps(const Stream& stream, const Pace& pace, const std::vector<double>& load,
                                           const std::vector<double>& presence) const {
  const size_t hops = pace.routes.size();
  const double own = pace.flow.weight;
  const auto sharers = [&](size_t hop, ResourceId link) { return own + (load[link] - own) * presence[hop]; };
  std::vector<Rate> rates(hops, unlimited);
  for (size_t hop = 0; hop < hops; ++hop)
    for (const ResourceId link : pace.routes[hop].resources)
      rates[hop] = std::min(rates[hop], platform_.capacities()[link] / sharers(hop, link));

  std::vector<TimedSteps> all;
  for (const RingSteps& laps : stream.laps) {
    if (laps.steps == 0) continue;
    TimedSteps& timed = all.emplace_back(TimedSteps{laps.steps});
    for (const Bytes slice : laps.slices) {
      std::vector<Transit>& transits = timed.slices.emplace_back(hops);
      for (size_t hop = 0; hop < hops; ++hop) {
        const Operation& op = *pace.members[hop];
        const SliceCosts costs = slice_costs(platform_, op, schedule_.traits_of(op), slice);
        Seconds flowing = std::max(costs.least_time, Seconds(costs.bytes / rates[hop].value()));
        if (costs.delays_nics() && !pace.routes[hop].resources.empty())
          for (const ResourceId nic : platform_.network().nic_links(pace.routes[hop]))
            flowing = std::max(flowing, costs.nic_time(platform_.capacities()[nic]) * sharers(hop, nic));
        transits[hop] = {costs.pause + flowing,
                         pace.routes[hop].latency * platform_.spec().software->delay_scale + costs.latency, flowing};
      }
    }
  }
  return all;
}

void Streams::pace_ring(const Stream& stream, Pace& pace, const std::vector<double>& load) {
  const size_t hops = pace.routes.size();
  const auto shared_time = [&](ResourceId link, double own_bytes) {
    return Seconds(own_bytes * load[link] / pace.flow.weight / platform_.capacities()[link].value());
  };
  std::vector<double> bytes(hops);
  std::vector<Seconds> at_nics(hops);  // with the other rings' messages
  for (size_t member = 0; member < pace.members.size(); ++member) {
    const Crossing& crossing = wire_.crossing(*pace.members[member]);
    bytes[member % hops] += crossing.bytes;
    if (crossing.nic_bytes > 0)
      at_nics[member % hops] += std::max(shared_time(crossing.nics[0], crossing.nic_bytes),
                                         shared_time(crossing.nics[1], crossing.nic_bytes));
  }
  std::vector<TimedSteps> laps = time_laps(stream, pace, load, std::vector<double>(hops, 1));
  std::vector<Seconds> ends = ring_finishing_times(laps, stream.window);

  // Rings of equal hops keep in step, and always meet. Unequal hops put them out of step, and then they meet only as
  // often as each hop is sending.
  const std::vector<Transit> last = laps.back().slices.back();
  if (std::ranges::any_of(last, [&](const Transit& hop) { return hop.latency != last[0].latency; })) {
    const Seconds end = std::ranges::max(ends);
    std::vector<double> presence(hops);
    for (const TimedSteps& alike : laps)
      for (const std::vector<Transit>& slice : alike.slices)
        for (size_t hop = 0; hop < hops; ++hop)
          presence[hop] += slice[hop].flowing / end * static_cast<double>(alike.steps);
    laps = time_laps(stream, pace, load, presence);
    ends = ring_finishing_times(laps, stream.window);
  }

  // The flow lasts until the first hop is done, unless the links are too slow for that.
  pace.flow.bytes = std::ranges::min(bytes);
  Seconds duration = ends[0] - last[0].latency;
  for (size_t hop = 0; hop < hops; ++hop) duration = std::min(duration, ends[hop] - last[hop].latency);
  for (const ResourceId link : pace.resources) duration = std::max(duration, shared_time(link, pace.flow.bytes));
  duration = std::max(duration, std::ranges::min(at_nics));  // 0 unless every hop crosses the network
  if (pace.flow.bytes == 0) duration = Seconds();
  if (pace.flow.bytes > 0) pace.flow.cap = Rate(pace.flow.bytes / duration.value());
  for (size_t member = 0; member < pace.members.size(); ++member)
    drains_[pace.members[member]] = std::max(Seconds(), ends[member % hops] - duration);
}

Flow Streams::circulation(const Operation& op) const {
  const Pace& pace = paces_.at(schedule_.traits_of(op).stream.get());
  return {pace.resources, pace.flow.bytes, pace.flow.cap, pace.flow.weight};
}

Seconds Streams::channel_time(const Operation& op) const {
  const Stream& stream = *schedule_.traits_of(op).stream;
  const Pace& pace = paces_.at(&stream);
  Seconds slowest;
  for (const Operation* hop : std::span(pace.members).first(pace.routes.size())) {
    Seconds time;
    for (const RingSteps& laps : stream.laps)
      for (const Bytes slice : laps.slices)
        time +=
            slice_costs(platform_, *hop, schedule_.traits_of(*hop), slice).least_time * static_cast<double>(laps.steps);
    slowest = std::max(slowest, time);
  }
  return slowest;
}

// A full FIFO holds every hop to the slowest one's rate, and a long hop waits for its window to come back.
Rate Streams::cap(const Operation& op, const Crossing& crossing) const {
  const Traits& traits = schedule_.traits_of(op);
  const Stream& stream = *traits.stream;
  const int64_t slices = traits.messages / traits.channels;
  const Seconds slice_time = time_alone(crossing) / static_cast<double>(slices);
  const int64_t next = slices + 1;
  const int64_t round_trips = next / stream.window;
  const Seconds by_window = (slice_time + crossing.route.latency) * static_cast<double>(round_trips) +
                            slice_time * static_cast<double>(next % stream.window - 1);
  return Rate(crossing.bytes / (std::max(by_window, paces_.at(&stream).slowest) - crossing.pause).value());
}

}  // namespace collsim
