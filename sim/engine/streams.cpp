#include "engine/streams.hpp"

#include <map>

namespace collsim {

Streams::Streams(const Schedule& schedule, const Platform& platform)
    : schedule_(schedule), platform_(platform), wire_(schedule, platform) {
  if (std::ranges::none_of(schedule.traits, [](const Traits& traits) { return traits.stream != nullptr; })) return;
  std::map<int, std::vector<const Stream*>> rings_by_round;
  for (const Operation& op : schedule.operations) {
    const Traits& traits = schedule.traits_of(op);
    if (!traits.stream) continue;
    if (op.action == Action::circulate) {
      rings_by_round[traits.round].push_back(traits.stream.get());
    } else if (!traits.stream->laps.empty()) {
      paces_[traits.stream.get()].members.push_back(&op);
    } else if (traits.messages > traits.channels) {
      const Crossing& crossing = wire_.crossing(op);
      Rate& slowest = paces_[traits.stream.get()].slowest;
      slowest = std::min(slowest, rate_alone(crossing) / crossing.expansion);
    }
  }

  // The rings of one call run side by side, so each hop's rate is its share of what they all ask of its links.
  std::vector<double> load(platform.link_count());
  for (const auto& [round, rings] : rings_by_round) {
    for (const Stream* ring : rings) {
      Pace& pace = paces_[ring];
      for (const Operation* hop : pace.members) {
        if (pace.hops > 0 && hop->from == pace.members[0]->from) break;
        const std::vector<ResourceId>& links = wire_.crossing(*hop).route.resources;
        pace.resources.insert(pace.resources.end(), links.begin(), links.end());
        ++pace.hops;
      }
      pace.flow.weight = schedule.traits_of(*pace.members[0]).channels;
      for (const ResourceId link : pace.resources) load[link] += pace.flow.weight;
    }
    for (const Stream* ring : rings) pace_ring(*ring, paces_[ring], load);
    for (const Stream* ring : rings)
      for (const ResourceId link : paces_[ring].resources) load[link] = 0;
  }
}

Rate Streams::rate_alone(const Crossing& crossing) const {
  Rate rate = crossing.cap;
  for (const ResourceId link : crossing.route.resources) rate = std::min(rate, platform_.capacities()[link]);
  return rate;
}

// `presence` is the share of the time for which another ring's hop is sending.
std::vector<RingHop> Streams::ring_hops(const Pace& pace, const std::vector<double>& load, double presence) {
  std::vector<RingHop> hops;
  const double own = pace.flow.weight;
  for (size_t hop = 0; hop < pace.hops; ++hop) {
    const Crossing& crossing = wire_.crossing(*pace.members[hop]);
    Rate rate = crossing.cap / own;
    for (const ResourceId link : crossing.route.resources)
      rate = std::min(rate, platform_.capacities()[link] / (own + (load[link] - own) * presence));
    hops.push_back({crossing.route.latency, rate / crossing.expansion});
  }
  return hops;
}

void Streams::pace_ring(const Stream& stream, Pace& pace, const std::vector<double>& load) {
  std::vector<double> bytes(pace.hops);
  for (size_t member = 0; member < pace.members.size(); ++member)
    bytes[member % pace.hops] += wire_.crossing(*pace.members[member]).bytes;
  std::vector<RingHop> hops = ring_hops(pace, load, 1);
  std::vector<Seconds> ends = ring_finishing_times(hops, stream);

  // Rings of equal hops keep in step, and always meet. Unequal hops put them out of step, and then they meet only as
  // often as the busiest hop sends.
  if (std::ranges::any_of(hops, [&](const RingHop& hop) { return hop.latency != hops[0].latency; })) {
    Bytes payload;
    for (const Laps& laps : stream.laps)
      for (const Bytes slice : laps.slices) payload += slice * laps.steps;
    const Seconds busy = payload / std::ranges::min(hops, {}, &RingHop::rate).rate;
    hops = ring_hops(pace, load, std::min(1.0, busy / std::ranges::max(ends)));
    ends = ring_finishing_times(hops, stream);
  }

  // The flow lasts until the first hop is done, unless the links are too slow for that.
  pace.flow.bytes = std::ranges::min(bytes);
  Seconds duration = ends[0] - hops[0].latency;
  for (size_t hop = 0; hop < hops.size(); ++hop) duration = std::min(duration, ends[hop] - hops[hop].latency);
  for (const ResourceId link : pace.resources)
    duration = std::max(
        duration, Seconds(pace.flow.bytes * load[link] / pace.flow.weight / platform_.capacities()[link].value()));
  if (pace.flow.bytes == 0) duration = Seconds();
  if (pace.flow.bytes > 0) pace.flow.cap = Rate(pace.flow.bytes / duration.value());
  for (size_t member = 0; member < pace.members.size(); ++member)
    drains_[pace.members[member]] = std::max(Seconds(), ends[member % pace.hops] - duration);
}

Flow Streams::circulation(const Operation& op) const {
  const Pace& pace = paces_.at(schedule_.traits_of(op).stream.get());
  return {pace.resources, pace.flow.bytes, pace.flow.cap, pace.flow.weight};
}

// A full FIFO holds every hop to the slowest one's rate, and a long hop waits for its window to come back.
Rate Streams::cap(const Operation& op, const Crossing& crossing) const {
  const Traits& traits = schedule_.traits_of(op);
  const Stream& stream = *traits.stream;
  const int64_t slices = traits.messages / traits.channels;
  const Seconds slice_time = stream.slice * traits.channels / (rate_alone(crossing) / crossing.expansion);
  const int64_t next = slices + 1;
  const int64_t round_trips = next / stream.window;
  const Seconds by_window = (slice_time + crossing.route.latency) * static_cast<double>(round_trips) +
                            slice_time * static_cast<double>(next % stream.window - 1);
  const Rate held = paces_.at(&stream).slowest * crossing.expansion;
  return by_window > Seconds() ? std::min(held, Rate(crossing.bytes / by_window.value())) : held;
}

}  // namespace collsim
