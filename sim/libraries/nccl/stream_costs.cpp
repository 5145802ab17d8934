#include "libraries/nccl/stream_costs.hpp"

#include <map>

#include "core/random.hpp"
#include "libraries/nccl/hop_costs.hpp"
#include "platform/software.hpp"
#include "schedule/streams.hpp"

namespace collsim {

StreamCosts::StreamCosts(const Schedule& schedule, const Platform& platform, HopPricer& pricer)
    : schedule_(schedule), platform_(platform), pricer_(pricer), slowest_(schedule.streams.size()) {
  if (!has_streams(schedule)) return;
  schedule.operations.for_each([&](const Operation& op) {
    const Traits& traits = schedule.traits_of(op);
    if (traits.stream == no_stream || !nccl::is_own(traits.transport) || op.is_local()) return;
    Seconds& slowest = slowest_[traits.stream];
    if (is_in_exchange(schedule, op))
      slowest = std::max(slowest, pricer_.hop_costs(op).route.latency);
    else if (has_many_slices(schedule, traits) && !is_ring_hop(schedule, op))
      slowest = std::max(slowest, time_alone(pricer_.hop_costs(op)));
  });
  for (RingStream& ring : rings_of(schedule))
    if (const Traits& traits = schedule.traits_of(ring.flow); nccl::is_own(traits.transport))
      rings_[traits.stream] = {std::move(ring)};

  // Each hop's rate is its share of what all the rings that run side by side ask of its links.
  std::vector<double> load(platform.link_count());
  for (const std::vector<TimedRing*>& rings : rings_side_by_side()) {
    for (TimedRing* ring : rings) {
      for (const Operation& hop : ring->first_hops()) {
        Route& route = ring->routes.emplace_back();
        find_route(schedule, platform, hop, route);
        ring->resources.insert(ring->resources.end(), route.resources.begin(), route.resources.end());
      }
      ring->circulation.weight = schedule.traits_of(ring->flow).channels;
      for (const ResourceId link : ring->resources) load[link] += ring->circulation.weight;
    }
    for (TimedRing* ring : rings) pace(*ring, load);
    for (const TimedRing* ring : rings)
      for (const ResourceId link : ring->resources) load[link] = 0;
  }
}

// Those of one call do if they wait for the same events, and the calls of one step begin their rings alike.
std::vector<std::vector<StreamCosts::TimedRing*>> StreamCosts::rings_side_by_side() {
  if (rings_.empty()) return {};
  std::unordered_map<OpId, uint64_t> waits;
  for (const auto& entry : rings_) waits[entry.second.flow.id] = 0;
  schedule_.dependencies().for_each([&](const Dependency& one) {
    if (const auto flow = waits.find(one.gate.op()); flow != waits.end()) flow->second += mix(0, one.event.index());
  });
  std::map<int, std::map<uint64_t, size_t>> orders_by_call;
  std::map<std::pair<int, size_t>, std::vector<TimedRing*>> together;
  for (auto& entry : rings_) {
    const ScheduledOp& flow = entry.second.flow;
    const int call = schedule_.traits_of(flow).call;
    std::map<uint64_t, size_t>& orders = orders_by_call[call];
    const size_t order = orders.try_emplace(waits[flow.id], orders.size()).first->second;
    together[{schedule_.is_program() ? schedule_.program.calls[call].step : 0, order}].push_back(&entry.second);
  }
  std::vector<std::vector<TimedRing*>> all;
  all.reserve(together.size());
  for (auto& entry : together) all.push_back(std::move(entry.second));
  return all;
}

Seconds StreamCosts::time_alone(const HopCosts& hop) const {
  Rate rate = hop.cap;
  for (const ResourceId link : hop.route.resources) rate = std::min(rate, platform_.capacities()[link]);
  return hop.pause + Seconds(hop.bytes / rate.value());
}

// `presence` is, by hop, the share of the time for which another ring's is on the same links.
std::vector<TimedSteps> StreamCosts::time_steps(const TimedRing& ring, const std::vector<double>& load,
                                                const std::vector<double>& presence) const {
  const size_t hops = ring.routes.size();
  const double own = ring.circulation.weight;
  const auto sharers = [&](size_t hop, ResourceId link) { return own + (load[link] - own) * presence[hop]; };
  std::vector<Rate> rates(hops, unlimited);
  for (size_t hop = 0; hop < hops; ++hop)
    for (const ResourceId link : ring.routes[hop].resources)
      rates[hop] = std::min(rates[hop], platform_.capacities()[link] / sharers(hop, link));

  std::vector<TimedSteps> all;
  for (const RingSteps& alike : ring.stream->steps) {
    if (alike.steps == 0) continue;
    TimedSteps& timed = all.emplace_back(TimedSteps{alike.steps});
    for (const Count slice : alike.slices) {
      std::vector<SliceTimes>& transits = timed.slices.emplace_back(hops);
      for (size_t hop = 0; hop < hops; ++hop) {
        const SliceCosts costs = pricer_.slice_costs(ring.first_hops()[hop], schedule_.call.element * slice);
        Seconds flowing = std::max(costs.least_time, Seconds(costs.bytes / rates[hop].value()));
        if (costs.delays_nics() && !ring.routes[hop].resources.empty())
          for (const ResourceId nic : platform_.network().nic_links(ring.routes[hop]))
            flowing = std::max(flowing, costs.nic_time(platform_.capacities()[nic]) * sharers(hop, nic));
        transits[hop] = {costs.pause + flowing,
                         ring.routes[hop].latency * platform_.spec().software->delay_scale + costs.latency, flowing};
      }
    }
  }
  return all;
}

void StreamCosts::pace(TimedRing& ring, const std::vector<double>& load) {
  const size_t hops = ring.routes.size();
  const auto shared_time = [&](ResourceId link, double own_bytes) {
    return Seconds(own_bytes * load[link] / ring.circulation.weight / platform_.capacities()[link].value());
  };
  std::vector<double> bytes(hops);
  std::vector<Seconds> at_nics(hops);  // with the other rings' messages
  for (const auto* half : {&ring.summing, &ring.sharing})
    for (size_t i = 0; i < half->size(); ++i) {
      const HopCosts& hop = pricer_.hop_costs((*half)[i]);
      bytes[i] += hop.bytes;
      if (hop.nic_bytes > 0)
        at_nics[i] += std::max(shared_time(hop.nics[0], hop.nic_bytes), shared_time(hop.nics[1], hop.nic_bytes));
    }
  std::vector<TimedSteps> timed_steps = time_steps(ring, load, std::vector<double>(hops, 1));
  std::vector<Seconds> ends = ring_finishing_times(timed_steps, ring.stream->window);

  // Rings of equal hops keep in step, and always meet. Unequal hops put them out of step, and then they meet only as
  // often as each hop is sending.
  const std::vector<SliceTimes> last = timed_steps.back().slices.back();
  if (std::ranges::any_of(last, [&](const SliceTimes& hop) { return hop.latency != last[0].latency; })) {
    const Seconds end = std::ranges::max(ends);
    std::vector<double> presence(hops);
    for (const TimedSteps& alike : timed_steps)
      for (const std::vector<SliceTimes>& slice : alike.slices)
        for (size_t hop = 0; hop < hops; ++hop)
          presence[hop] += slice[hop].flowing / end * static_cast<double>(alike.steps);
    timed_steps = time_steps(ring, load, presence);
    ends = ring_finishing_times(timed_steps, ring.stream->window);
  }

  // The flow lasts until the first hop is done, unless the links are too slow for that.
  ring.circulation.bytes = std::ranges::min(bytes);
  Seconds duration = ends[0] - last[0].latency;
  for (size_t hop = 0; hop < hops; ++hop) duration = std::min(duration, ends[hop] - last[hop].latency);
  for (const ResourceId link : ring.resources) duration = std::max(duration, shared_time(link, ring.circulation.bytes));
  duration = std::max(duration, std::ranges::min(at_nics));  // 0 unless every hop crosses the network
  if (ring.circulation.bytes == 0) duration = Seconds();
  if (ring.circulation.bytes > 0) ring.circulation.cap = Rate(ring.circulation.bytes / duration.value());
  for (const auto* half : {&ring.summing, &ring.sharing})
    for (size_t i = 0; i < half->size(); ++i) drains_[(*half)[i].id] = std::max(Seconds(), ends[i] - duration);
}

Flow StreamCosts::circulation(const Operation& op) const {
  const TimedRing& ring = rings_.at(schedule_.traits_of(op).stream);
  return {ring.resources, ring.circulation.bytes, ring.circulation.cap, ring.circulation.weight};
}

Seconds StreamCosts::channel_time(const Operation& op) const {
  const auto ring = rings_.find(schedule_.traits_of(op).stream);
  if (ring == rings_.end()) return {};
  Seconds slowest;
  for (const Operation& hop : ring->second.first_hops()) {
    Seconds time;
    for (const RingSteps& alike : ring->second.stream->steps)
      for (const Count slice : alike.slices)
        time += pricer_.slice_costs(hop, schedule_.call.element * slice).least_time * static_cast<double>(alike.steps);
    slowest = std::max(slowest, time);
  }
  return slowest;
}

// A full FIFO holds every hop to the slowest one's rate, and a long hop waits for its window to come back.
Rate StreamCosts::cap(const Operation& op, const HopCosts& hop) const {
  const Traits& traits = schedule_.traits_of(op);
  const Stream& stream = schedule_.streams[traits.stream];
  const int64_t slices = traits.messages / traits.channels;
  const Seconds slice_time = time_alone(hop) / static_cast<double>(slices);
  const int64_t next = slices + 1;
  const int64_t round_trips = next / stream.window;
  const Seconds by_window = (slice_time + hop.route.latency) * static_cast<double>(round_trips) +
                            slice_time * static_cast<double>(next % stream.window - 1);
  return Rate(hop.bytes / (std::max(by_window, slowest_[traits.stream]) - hop.pause).value());
}

}  // namespace collsim
