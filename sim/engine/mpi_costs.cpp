#include "engine/mpi_costs.hpp"

#include "platform/software_stack.hpp"

namespace collsim {

MpiCosts::MpiCosts(const Schedule& schedule, const Platform& platform, const MpiSoftware& software)
    : schedule_(schedule), platform_(platform), software_(software.applied_to(schedule.call.collective)) {
  const double factor =
      software_.cache.time_factor(schedule.call, static_cast<double>(platform.ranks()) / platform.nodes());
  copy_rate_ = software_.copy_rate.value_or(platform.spec().device.copy_rate) / factor;
  reduce_rate_ = software_.reduce_rate.value_or(platform.spec().device.reduce_rate) / factor;
  if (software_.touch_rate < unlimited && !schedule.call.product) find_first_touches();
  if (software_.exchange_window) find_exchanges();
}

// Only ranks with one such message a round are looked at; with more, the others keep the link busy.
void MpiCosts::find_exchanges() {
  std::vector<const Operation*> latest(schedule_.call.ranks);
  for (const Operation& op : schedule_.operations) {
    if (schedule_.payload(op) <= software_.exchange_window || !schedule_.is_two_sided(op) || stays_in_node(op))
      continue;
    const Operation* other = latest[op.to];
    if (other && other->to == op.from && schedule_.traits_of(*other).round == schedule_.traits_of(op).round)
      exchanges_.insert({&op, other});
    latest[op.from] = &op;
  }
}

// A rank allocates its scratch, and room for what it must add: for two of the largest such messages, or for the vector.
// The allocator returns a large buffer to the system after each call, so its pages are new to whatever writes first.
void MpiCosts::find_first_touches() {
  const Call& call = schedule_.call;
  const auto is_new = [&](Count allocated) { return call.element * allocated >= software_.mmap_threshold; };
  const Count vector = call.size() / call.element;
  if (!is_new(std::max(vector, schedule_.scratch_count))) return;
  std::vector<Count> largest(call.ranks);
  std::vector<Count> untouched(call.ranks, is_new(schedule_.scratch_count) ? schedule_.scratch_count : 0);
  for (const Operation& op : schedule_.operations) {
    Count touched = 0;
    if (op.action == Action::reduce && !op.is_local() && is_new(std::min(2 * op.count, vector))) {
      touched = std::max<Count>(0, op.count - largest[op.to]);
      largest[op.to] += touched;
    } else if (op.action == Action::copy && op.target_buffer == Buffer::scratch) {
      touched = std::min(op.count, untouched[op.to]);
      untouched[op.to] -= touched;
    }
    if (touched > 0) first_touches_[&op] = call.element * touched;
  }
}

Seconds MpiCosts::staging() const {
  return software_.staging_overhead * platform_.spec().software->delay_scale +
         2 * schedule_.call.size() / software_.staging_rate;
}

Seconds MpiCosts::later_fragments(const Operation& op) const {
  return std::max(Bytes(), schedule_.payload(op) - software_.fragment) / software_.eager_rate;
}

Seconds MpiCosts::buffering(const Operation& op) const {
  const Bytes payload = schedule_.payload(op);
  const Seconds packing = schedule_.traits_of(op).pieces.empty() ? Seconds() : payload / copy_rate_;
  return is_eager(op) ? packing + std::min(payload, software_.fragment) / software_.eager_rate : packing;
}

bool MpiCosts::stays_in_node(const Operation& op) const {
  const std::vector<Seat>& seats = platform_.machine().seats;
  return seats[op.from].domain == seats[op.to].domain;
}

Seconds MpiCosts::latency(const Operation& op, const Route& route) const {
  const PlatformSpec& spec = platform_.spec();
  const bool is_near = stays_in_node(op);
  const std::optional<Seconds>& own = is_near ? software_.node_latency : software_.latency;
  const Seconds replaced = is_near ? spec.node.link.latency : spec.network.latency;
  const double scale = spec.software->delay_scale;
  const Seconds way = own ? std::max(Seconds(), route.latency - replaced * scale) + *own * scale : route.latency;
  const bool is_fetched = !is_near && is_eager(op) && schedule_.payload(op) > software_.inline_limit;
  return is_fetched ? way + software_.fetch_latency * scale : way;
}

Flow MpiCosts::flow(const Operation& op, const Crossing& crossing) {
  const Traits& traits = schedule_.traits_of(op);
  Flow flow{crossing.route.resources, crossing.bytes, software_.node_rate, static_cast<double>(traits.channels)};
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
  const int first_nic = platform_.machine().seats[op.from].device * node.nics / node.devices;
  stripes_.clear();
  for (int stripe = 0; stripe < stripes; ++stripe) {
    platform_.route(op.from, op.to, (first_nic + stripe) % node.nics, stripe_);
    stripes_.insert(stripes_.end(), stripe_.resources.begin(), stripe_.resources.end());
  }
  flow = {stripes_, flow.bytes / stripes, flow.cap / stripes, flow.weight};
}

Seconds MpiCosts::work(const Operation& op) const {
  Seconds time;
  if (op.action == Action::reduce) time = schedule_.payload(op) / reduce_rate_;
  // MPI's broadcast has one buffer, so the root's copy from its input is only the schedule's.
  const bool is_notional = schedule_.call.collective == Collective::broadcast && op.source_buffer == Buffer::input;
  if (op.action == Action::copy && op.is_local() && !is_notional) time = schedule_.payload(op) / copy_rate_;
  if (first_touches_.empty()) return time;
  const auto touch = first_touches_.find(&op);
  return touch == first_touches_.end() ? time : time + touch->second / software_.touch_rate;
}

}  // namespace collsim
