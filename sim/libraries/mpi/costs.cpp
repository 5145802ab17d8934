#include "libraries/mpi/costs.hpp"

#include "core/random.hpp"
#include "platform/software.hpp"

namespace collsim {

MpiCosts::MpiCosts(const Schedule& schedule, const Platform& platform)
    : CostModel(schedule, platform, platform.spec().software->get<MpiSoftware>()) {
  const DeviceSpec& device = platform.spec().device;
  for (const GroupCall& made : schedule.as_program().calls) {
    const MpiSoftware own = mpi_.applied_to(made.call.collective);
    const double sharers = static_cast<double>(platform.ranks()) / platform.nodes();
    const double factor = own.cache.time_factor(made.call, sharers);
    // Towards a root or away from it, few ranks work at once.
    const Rate share = sharers > 1 && !made.call.definition().has_root() ? own.memory_bandwidth / sharers : unlimited;
    calls_.push_back({own, std::min(share, own.copy_rate.value_or(device.copy_rate)) / factor,
                      std::min(share, own.reduce_rate.value_or(device.reduce_rate)) / factor,
                      made.call.size() / made.call.element, made.scratch_count,
                      own.cache.hits(made.call, sharers) >= 0.5});
  }
  if (mpi_.touch_rate < unlimited && !schedule.call.product) find_first_touches();
  if (mpi_.exchange_window) find_exchanges();
}

// Two messages cross if each rank posts its send and its receive together, which is when both wait for the same events.
// Only ranks with one such message at a time are looked at; with more, the others keep the link busy.
void MpiCosts::find_exchanges() {
  std::vector<uint32_t> waits;  // by gate: a hash of its events, made when it is first needed
  const auto are_posted_together = [&](OpId sent, OpId received) {
    if (waits.empty()) {
      waits.resize(3 * schedule_.operations.size());
      schedule_.dependencies().for_each(
          [&](const Dependency& one) { waits[one.gate.index()] += static_cast<uint32_t>(mix(0, one.event.index())); });
    }
    return waits[Gate(sent, Step::send).index()] == waits[Gate(received, Step::receive).index()];
  };
  std::vector<std::optional<ScheduledOp>> latest(schedule_.call.ranks);
  for (const ScheduledOp& op : schedule_.operations) {
    if (schedule_.payload(op) <= mpi_.exchange_window || !schedule_.is_two_sided(op) || stays_in_node(op)) continue;
    const std::optional<ScheduledOp>& other = latest[op.to];
    if (other && other->to == op.from && &call_of(*other) == &call_of(op) && are_posted_together(op.id, other->id) &&
        are_posted_together(other->id, op.id))
      exchanges_.insert({op.id, other->id});
    latest[op.from] = op;
  }
}

// A rank allocates its scratch, and room for what it must add: for two of the largest such messages, or for the vector.
// The allocator returns a large buffer to the system after each call, so its pages are new to whatever writes first.
void MpiCosts::find_first_touches() {
  const Bytes element = schedule_.call.element;
  const auto is_new = [&](Count allocated) { return element * allocated >= mpi_.mmap_threshold; };
  if (std::ranges::none_of(calls_,
                           [&](const CallCosts& call) { return is_new(std::max(call.vector, call.scratch_count)); }))
    return;
  struct Allocations {
    const CallCosts* call = nullptr;
    Count largest = 0;
    Count untouched = 0;
  };
  std::vector<Allocations> by_rank(schedule_.call.ranks);
  for (const ScheduledOp& op : schedule_.operations) {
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
    if (touched > 0) first_touches_[op.id] = element * touched;
  }
}

Seconds MpiCosts::issue(const ScheduledOp& op) const {
  const Handshake kind = handshake(op);
  if (const Rate reading = call_of(op).software.gpu_read_rate;
      kind == Handshake::eager && reading < unlimited && stays_in_node(op))
    return CostModel::issue(op) + schedule_.payload(op) / reading;
  if (kind != Handshake::rendezvous) return CostModel::issue(op);
  return (mpi_.send_overhead + mpi_.rendezvous_overhead) * delay_scale_ + buffering(op);
}

// The sender of an eager message copies the rest while the first fragment travels.
Seconds MpiCosts::tail(const ScheduledOp& op) const {
  return std::max(Bytes(), schedule_.payload(op) - mpi_.fragment) / mpi_.eager_rate;
}

Seconds MpiCosts::buffering(const ScheduledOp& op) const {
  const Seconds packing = CostModel::buffering(op) + piece_overheads(op);
  if (!is_eager(op)) return packing;
  return packing + std::min(schedule_.payload(op), mpi_.fragment) / mpi_.eager_rate +
         call_of(op).software.gpu_overhead * delay_scale_;
}

Seconds MpiCosts::piece_overheads(const Operation& op) const {
  return mpi_.piece_overhead * delay_scale_ * static_cast<double>(schedule_.traits_of(op).pieces.size());
}

Transfer MpiCosts::transfer(const ScheduledOp& op) {
  const bool is_message = schedule_.is_two_sided(op);
  Transfer message = is_message ? plain_transfer(op) : CostModel::transfer(op);
  if (!is_message) return message;
  message.latency = latency(op, message.latency);
  limit(op, message.flow);
  return message;
}

bool MpiCosts::stays_in_node(const Operation& op) const {
  const std::vector<Slot>& slots = platform_.machine().slots;
  return slots[op.from].domain == slots[op.to].domain;
}

Seconds MpiCosts::latency(const Operation& op, Seconds of_route) const {
  const PlatformSpec& spec = platform_.spec();
  const bool is_near = stays_in_node(op);
  const std::optional<Seconds>& own = is_near ? call_of(op).software.node_latency : call_of(op).software.latency;
  const Seconds replaced = is_near ? spec.node.link.latency : spec.network.latency;
  const Seconds way = own ? std::max(Seconds(), of_route - replaced * delay_scale_) + *own * delay_scale_ : of_route;
  const bool is_fetched = !is_near && is_eager(op) && schedule_.payload(op) > mpi_.inline_limit;
  return is_fetched ? way + mpi_.fetch_latency * delay_scale_ : way;
}

void MpiCosts::limit(const ScheduledOp& op, Flow& flow) {
  const double bytes = flow.bytes;
  flow.cap = call_of(op).software.node_rate;
  if (stays_in_node(op)) return bypass_bus(op, flow);
  flow.cap = call_of(op).software.network_rate;
  if (mpi_.rails > 1 && !is_eager(op) && schedule_.traits_of(op).rail == any_rail) stripe(op, flow);
  if (!exchanges_.empty() && exchanges_.contains(op.id)) {
    for (const ResourceId link : flow.resources)
      flow.cap = std::min(flow.cap,
                          platform_.capacities()[link] / static_cast<double>(std::ranges::count(flow.resources, link)));
    const auto window = static_cast<double>(mpi_.exchange_window.value_or(Bytes()).value());
    flow.cap = flow.cap / (2 - window / bytes);
  }
}

// A message from cache to cache does not load the node's memory, and so crosses only the two ranks' own links.
void MpiCosts::bypass_bus(const Operation& op, Flow& flow) {
  if (!call_of(op).is_cached || !platform_.spec().node.bus_bandwidth || flow.resources.size() <= ports_.size()) return;
  ports_ = {flow.resources.front(), flow.resources.back()};
  flow.resources = ports_;
}

// One stripe's bytes, over the routes of all.
void MpiCosts::stripe(const Operation& op, Flow& flow) {
  const NodeOutline& node = platform_.machine().node;
  const int stripes = std::min(mpi_.rails, node.nics);
  const int first_nic = platform_.machine().slots[op.from].device * node.nics / node.devices;
  stripes_.clear();
  for (int stripe = 0; stripe < stripes; ++stripe) {
    platform_.route(op.from, op.to, (first_nic + stripe) % node.nics, stripe_);
    stripes_.insert(stripes_.end(), stripe_.resources.begin(), stripe_.resources.end());
  }
  flow = {stripes_, flow.bytes / stripes, flow.cap / stripes, flow.weight};
}

Seconds MpiCosts::work(const ScheduledOp& op) const {
  const Seconds time = CostModel::work(op) + (op.is_local() ? piece_overheads(op) : Seconds());
  if (first_touches_.empty()) return time;
  const auto touch = first_touches_.find(op.id);
  return touch == first_touches_.end() ? time : time + touch->second / call_of(op).software.touch_rate;
}

}  // namespace collsim
