#include "libraries/mpi/costs.hpp"

#include "core/random.hpp"
#include "platform/software.hpp"

namespace collsim {

MpiCosts::MpiCosts(const Schedule& schedule, const Platform& platform, const MpiSoftware& software)
    : schedule_(schedule), platform_(platform), software_(software) {
  const DeviceSpec& device = platform.spec().device;
  for (const auto& [call, scratch_count] : schedule.calls()) {
    const MpiSoftware own = software.applied_to(call.collective);
    const double factor = own.cache.time_factor(call, static_cast<double>(platform.ranks()) / platform.nodes());
    calls_.push_back({own, own.copy_rate.value_or(device.copy_rate) / factor,
                      own.reduce_rate.value_or(device.reduce_rate) / factor, call.collective,
                      call.size() / call.element, scratch_count});
  }
  if (software_.touch_rate < unlimited && !schedule.call.product) find_first_touches();
  if (software_.exchange_window) find_exchanges();
}

// Two messages cross if each rank posts its send and its receive together, which is when both wait for the same events.
// Only ranks with one such message at a time are looked at; with more, the others keep the link busy.
void MpiCosts::find_exchanges() {
  const std::vector<Operation>& operations = schedule_.operations;
  std::vector<uint32_t> waits;  // by gate: a hash of its events, made when it is first needed
  const auto are_posted_together = [&](const Operation* sent, const Operation* received) {
    if (waits.empty()) {
      waits.resize(3 * operations.size());
      for (const auto& [event, gate] : schedule_.dependencies)
        waits[gate.index()] += static_cast<uint32_t>(mix(0, event.index()));
    }
    return waits[Gate(sent - operations.data(), Step::send).index()] ==
           waits[Gate(received - operations.data(), Step::receive).index()];
  };
  std::vector<const Operation*> latest(schedule_.call.ranks);
  for (const Operation& op : operations) {
    if (schedule_.payload(op) <= software_.exchange_window || !schedule_.is_two_sided(op) || stays_in_node(op))
      continue;
    const Operation* other = latest[op.to];
    if (other && other->to == op.from && are_posted_together(&op, other) && are_posted_together(other, &op))
      exchanges_.insert({&op, other});
    latest[op.from] = &op;
  }
}

// A rank allocates its scratch, and room for what it must add: for two of the largest such messages, or for the vector.
// The allocator returns a large buffer to the system after each call, so its pages are new to whatever writes first.
void MpiCosts::find_first_touches() {
  const Bytes element = schedule_.call.element;
  const auto is_new = [&](Count allocated) { return element * allocated >= software_.mmap_threshold; };
  if (std::ranges::none_of(calls_,
                           [&](const CallCosts& call) { return is_new(std::max(call.vector, call.scratch_count)); }))
    return;
  struct Allocations {
    const CallCosts* call = nullptr;
    Count largest = 0;
    Count untouched = 0;
  };
  std::vector<Allocations> by_rank(schedule_.call.ranks);
  for (const Operation& op : schedule_.operations) {
    const CallCosts& call = call_of(op);
    Allocations& own = by_rank[op.to];
    if (own.call != &call) own = {&call, 0, is_new(call.scratch_count) ? call.scratch_count : 0};
    Count touched = 0;
    if (op.action == Action::reduce && !op.is_local() && is_new(std::min(2 * op.count, call.vector))) {
      touched = std::max<Count>(0, op.count - own.largest);
      own.largest += touched;
    } else if (op.action == Action::copy && op.target_buffer == Buffer::scratch) {
      touched = std::min(op.count, own.untouched);
      own.untouched -= touched;
    }
    if (touched > 0) first_touches_[&op] = element * touched;
  }
}

Seconds MpiCosts::staging() const {
  return software_.staging_time(schedule_.call, platform_.spec().software->delay_scale);
}

Seconds MpiCosts::later_fragments(const Operation& op) const {
  return std::max(Bytes(), schedule_.payload(op) - software_.fragment) / software_.eager_rate;
}

Seconds MpiCosts::buffering(const Operation& op) const {
  const Bytes payload = schedule_.payload(op);
  const Seconds packing = schedule_.traits_of(op).pieces.empty() ? Seconds() : payload / call_of(op).copy_rate;
  return is_eager(op) ? packing + std::min(payload, software_.fragment) / software_.eager_rate : packing;
}

bool MpiCosts::stays_in_node(const Operation& op) const {
  const std::vector<Slot>& slots = platform_.machine().slots;
  return slots[op.from].domain == slots[op.to].domain;
}

Seconds MpiCosts::latency(const Operation& op, const Route& route) const {
  const PlatformSpec& spec = platform_.spec();
  const bool is_near = stays_in_node(op);
  const std::optional<Seconds>& own = is_near ? call_of(op).software.node_latency : call_of(op).software.latency;
  const Seconds replaced = is_near ? spec.node.link.latency : spec.network.latency;
  const double scale = spec.software->delay_scale;
  const Seconds way = own ? std::max(Seconds(), route.latency - replaced * scale) + *own * scale : route.latency;
  const bool is_fetched = !is_near && is_eager(op) && schedule_.payload(op) > software_.inline_limit;
  return is_fetched ? way + software_.fetch_latency * scale : way;
}

Flow MpiCosts::flow(const Operation& op, const Crossing& crossing) {
  const Traits& traits = schedule_.traits_of(op);
  Flow flow{crossing.route.resources, crossing.bytes, call_of(op).software.node_rate,
            static_cast<double>(traits.channels)};
  if (stays_in_node(op)) return flow;
  flow.cap = software_.network_rate;
  if (software_.rails > 1 && !is_eager(op) && traits.rail == any_rail) stripe(op, flow);
  if (!exchanges_.empty() && exchanges_.contains(&op)) {
    for (const ResourceId link : flow.resources)
      flow.cap = std::min(flow.cap,
                          platform_.capacities()[link] / static_cast<double>(std::ranges::count(flow.resources, link)));
    const auto window = static_cast<double>(software_.exchange_window.value_or(Bytes()).value());
    flow.cap = flow.cap / (2 - window / crossing.bytes);
  }
  return flow;
}

// One stripe's bytes, over the routes of all.
void MpiCosts::stripe(const Operation& op, Flow& flow) {
  const NodeOutline& node = platform_.machine().node;
  const int stripes = std::min(software_.rails, node.nics);
  const int first_nic = platform_.machine().slots[op.from].device * node.nics / node.devices;
  stripes_.clear();
  for (int stripe = 0; stripe < stripes; ++stripe) {
    platform_.route(op.from, op.to, (first_nic + stripe) % node.nics, stripe_);
    stripes_.insert(stripes_.end(), stripe_.resources.begin(), stripe_.resources.end());
  }
  flow = {stripes_, flow.bytes / stripes, flow.cap / stripes, flow.weight};
}

Seconds MpiCosts::work(const Operation& op) const {
  const CallCosts& call = call_of(op);
  Seconds time;
  if (op.action == Action::reduce) time = schedule_.payload(op) / call.reduce_rate;
  // MPI's broadcast has one buffer, so the root's copy from its input is only the schedule's.
  const bool is_notional = call.collective == Collective::broadcast && op.source_buffer == Buffer::input;
  if (op.action == Action::copy && op.is_local() && !is_notional) time = schedule_.payload(op) / call.copy_rate;
  if (first_touches_.empty()) return time;
  const auto touch = first_touches_.find(&op);
  return touch == first_touches_.end() ? time : time + touch->second / call.software.touch_rate;
}

}  // namespace collsim
