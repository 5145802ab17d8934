#include <bit>
#include <cmath>
#include <numeric>

#include "algorithms/nccl/channels.hpp"
#include "algorithms/nccl/kernel.hpp"
#include "algorithms/nccl/schedules.hpp"
#include "platform/network.hpp"
#include "schedule/room.hpp"

namespace collsim::nccl {
namespace {

constexpr int rounds_at_once_on_channel = 8;

int power_of_two_from(int least) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(least))); }

// Ranks form groups. A rank goes through the groups at triangular offsets, and through each group from its own place.
class PeerOrder {
 public:
  explicit PeerOrder(const Search& search) : group_(search.node_count() == 1 ? search.gpus : 8) {
    for (const Node& node : search.nodes) {
      group_ = std::gcd(group_, static_cast<int>(node.ranks.size()));
      ranks_.insert(ranks_.end(), node.ranks.begin(), node.ranks.end());
    }
    const int groups = static_cast<int>(ranks_.size()) / group_;
    const int64_t period = power_of_two_from(groups);
    for (int64_t x = 0; x < period; ++x)
      if (const int64_t offset = x * (x + 1) / 2 % period; offset < groups)
        offsets_.push_back(static_cast<int>(offset));
  }

  Rank rank_at(int place) const { return ranks_[place]; }
  Rank peer(int place, int round) const {
    const size_t group = (place / group_ + offsets_[round / group_]) % offsets_.size();
    return ranks_[group * group_ + (place + round) % group_];
  }

 private:
  int group_;
  std::vector<Rank> ranks_;
  std::vector<int> offsets_;
};

bool sends_to(const Builder& b, Rank from, Rank to) {
  switch (b.call().collective) {
    case Collective::gather: return to == b.root();
    case Collective::scatter: return from == b.root();
    case Collective::sendrecv: return to == b.next(from);
    default: return true;
  }
}

// With PXN, a message crosses to the rail of its target before it leaves the node.
int rail_towards(const Machine& machine, Rank to) {
  const int device = machine.seats[to].device;
  const std::vector<int>& nics = machine.node.nearest_nics[device];
  return nics[device % nics.size()];
}

}  // namespace

int channels_per_peer(const Problem& problem, const Search& search) {
  const int total = power_of_two_from(search.channels);
  if (search.node_count() == 1) return total;
  const NodeOutline& node = problem.machine.node;
  const auto by_rate = static_cast<int>(std::min(64.0, std::ceil(node.nic_rate / gigabytes_per_second(14))));
  int channels = power_of_two_from(std::max(static_cast<int>(node.nearest_nics[0].size()), by_rate));
  while (channels > 1 && channels * ceil_div(problem.call.ranks, rounds_at_once_on_channel) > total) channels /= 2;
  return channels;
}

void send_recv(Builder& b, const Problem& problem) {
  if (b.call().collective == Collective::alltoall) require_room_for(1.0 * b.size() * b.size());
  const Machine& machine = problem.machine;
  const Search search(machine);
  const PeerOrder order(search);
  const auto channels = static_cast<int>(problem.settings.number("channels"));
  const size_t window = rounds_at_once_on_channel * std::max(1, power_of_two_from(search.channels) / channels);
  const std::string& protocol = problem.settings.word("protocol");

  const Kernel kernel(b, "exchange");
  Schedule& schedule = b.schedule();
  const auto table_for = [&](Transport transport) {
    Traits traits = kernel.traits(transport);
    traits.channels = channels;
    return TraitsTable(schedule, traits);
  };
  TraitsTable ll = table_for(Transport::ll);
  TraitsTable simple = table_for(Transport::simple);
  for (int place = 0; place < b.size(); ++place) {
    const Rank from = order.rank_at(place);
    std::vector<OpId> sent;
    for (int round = 0; round < b.size(); ++round) {
      const Rank to = order.peer(place, round);
      if (!sends_to(b, from, to)) continue;
      const Span source = b.input(from)[b.call().sent_block(from, to)];
      const Span target = b.output(to)[b.call().received_block(from, to)];
      if (from == to) b.copy(source, target);
      if (from == to || source.count == 0) continue;

      const bool inside = machine.seats[from].domain == machine.seats[to].domain;
      const bool is_small = inside && b.call().element * source.count <= 16_KiB * channels;
      Operation operation = Operation::copy(source, target);
      operation.traits = (protocol == "ll" || (protocol == "auto" && is_small) ? ll : simple)
                             .on_rail(inside || search.gpus == 1 ? any_rail : rail_towards(machine, to));
      const OpId op = schedule.add(operation);
      kernel.after_entry(source.rank, {op, Step::send});
      kernel.after_entry(target.rank, {op, Step::apply});
      kernel.before_exit(source.rank, released(op));
      kernel.before_exit(target.rank, delivered(op));
      if (sent.size() >= window) schedule.require(delivered(sent[sent.size() - window]), {op, Step::send});
      sent.push_back(op);
    }
  }
}

}  // namespace collsim::nccl
