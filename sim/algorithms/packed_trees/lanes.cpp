#include "algorithms/packed_trees/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "algorithms/carrier.hpp"
#include "algorithms/packed_trees/timetable.hpp"
#include "algorithms/patterns.hpp"

namespace collsim::packed_trees {
namespace {

// Of a lane's rate. It also spends time between slices, and must catch up after it has waited.
constexpr double useful_share = 0.55;

class LaneWriter {
 public:
  LaneWriter(Builder& b, const Problem& problem, const ArcGraph& graph, const std::vector<TreePacking>& packings)
      : b_(b), problem_(problem) {
    const auto rate_limit = [&](const Connection& connection) {
      return lane_for(connection).rate * useful_share * carrier_.channels_for(slice_);
    };
    // A put does not wait for the route's latency, but a handshake crosses it three times.
    const auto overhead = [&](const Connection& connection) {
      return microseconds(2) + (carrier_.has_thread_blocks ? Seconds() : 3 * connection.latency);
    };
    for (const TreePacking& packing : packings) {
      HopGraph hops = hops_of(graph, packing, b.call().collective);
      Timetable timetable = plan_transfers(hops, graph.rates, {slices_, slice_, overhead, rate_limit});
      if (!graph_.hops.empty() && timetable.length >= timetable_.length) continue;
      graph_ = std::move(hops);
      timetable_ = std::move(timetable);
    }
  }

  void write() {
    const OpenRound round(b_, carrier_, carrier_.channels_for(b_.call().size()));
    if (!sums_) {
      b_.use(traits_for("allgather", round));
      for (const Rank r : b_.ranks()) textbook::send_block(b_, r, r);
    }
    for (const SliceTransfer& transfer : timetable_.transfers) add(transfer, round);
    for (const Rank r : b_.ranks()) {
      for (const auto& [number, lane] : sending_.lanes[r]) round.end_after(r, released(*lane.last));
      for (const auto& [number, lane] : receiving_.lanes[r]) round.end_after(r, delivered(*lane.last));
    }
  }

 private:
  // What has happened to one slice on one rank.
  struct Holding {
    std::optional<OpId> written;  ///< if nothing has, the rank has only its own input
    std::optional<OpId> sent_up;
  };
  struct LaneState {
    int number = 0;  ///< within its rank
    std::optional<OpId> last;
  };
  // Of the senders, or of the receivers.
  struct Side {
    std::vector<std::map<int64_t, LaneState>> lanes;  ///< by rank, and by the timetable's number
    std::unordered_map<int64_t, std::optional<OpId>> last_in_slot;

    LaneState& lane(Rank rank, int64_t number) {
      return lanes[rank].try_emplace(number, LaneState{static_cast<int>(lanes[rank].size())}).first->second;
    }
  };

  bool is_within_domain(const Connection& connection) const {
    return problem_.machine.slots[connection.from].domain == problem_.machine.slots[connection.to].domain;
  }
  Lane lane_for(const Connection& connection) const { return carrier_.lane(slice_, is_within_domain(connection)); }

  Traits traits_for(std::string_view phase, const OpenRound& round) const {
    Traits traits = b_.traits();
    traits.phase = b_.phase_for(phase);
    traits.round = round.number();
    return traits;
  }

  uint32_t traits_of(const SliceTransfer& transfer, int source_lane, int target_lane, const OpenRound& round) {
    const TreeHop& hop = graph_.hops[transfer.hop];
    const Connection& connection = graph_.connections[hop.connection];
    const Lane lane = lane_for(connection);
    const double wanted = std::ceil(transfer.rate / (lane.rate * useful_share));
    const int channels = std::clamp(static_cast<int>(wanted), 1, carrier_.channels_for(slice_));
    if (!carrier_.has_thread_blocks) source_lane = target_lane = 0;
    const auto [entry, is_new] = traits_.try_emplace(
        {hop.is_sum, is_within_domain(connection), connection.rail, channels, source_lane, target_lane});
    if (!is_new) return entry->second;
    Traits traits = traits_for(hop.is_sum ? "reduce-scatter" : "allgather", round);
    lane.apply_to(traits);
    traits.rail = connection.rail;
    traits.channels = channels;
    traits.source_lane = source_lane;
    traits.target_lane = target_lane;
    return entry->second = b_.schedule().add(std::move(traits));
  }

  Operation operation_for(const TreeHop& hop, int slice, const Holding& sender, const Holding& receiver) const {
    const Rank from = graph_.connections[hop.connection].from;
    const Rank to = graph_.connections[hop.connection].to;
    const Rank root = hop.tree % b_.size();
    const int share = hop.tree / b_.size() + (is_allreduce_ ? root * trees_ : 0);
    const Range chunk = chunks_[share * slices_ + slice];
    const Range in_vector = is_allreduce_ ? chunk : chunk.shifted(root * b_.count());
    const auto input = [&](Rank r) { return b_.input(r)[sums_ ? in_vector : chunk]; };
    const auto held = [&](Rank r) {
      if (!partial_sums_) return b_.output(r)[in_vector];
      return r == root ? b_.output(r)[chunk] : partial_sums_(r)[in_vector];
    };
    const Span source = sender.written ? held(from) : input(from);
    return hop.is_sum ? Operation::reduce(source, receiver.written ? held(to) : input(to), held(to))
                      : Operation::copy(source, held(to));
  }

  void add(const SliceTransfer& transfer, const OpenRound& round) {
    const TreeHop& hop = graph_.hops[transfer.hop];
    const Connection& connection = graph_.connections[hop.connection];
    const size_t of_slice = (static_cast<size_t>(hop.tree) * slices_ + transfer.slice) * b_.size();
    Holding& sender = holdings_[of_slice + connection.from];
    Holding& receiver = holdings_[of_slice + connection.to];
    Operation operation = operation_for(hop, transfer.slice, sender, receiver);
    if (operation.count == 0) return;
    LaneState& source = sending_.lane(connection.from, transfer.source.lane);
    LaneState& target = receiving_.lane(connection.to, transfer.target.lane);
    operation.traits = traits_of(transfer, source.number, target.number, round);

    Schedule& schedule = b_.schedule();
    const OpId op = schedule.add(operation);
    const Gate send(op, Step::send);
    const Gate apply(op, Step::apply);
    const Gate accept = schedule.is_two_sided(operation) ? Gate(op, Step::receive) : send;
    const std::optional<OpId> sent = std::exchange(source.last, op);
    const std::optional<OpId> received = std::exchange(target.last, op);
    const std::optional<OpId> left = std::exchange(sending_.last_in_slot[transfer.source.slot], op);
    const std::optional<OpId> arrived = std::exchange(receiving_.last_in_slot[transfer.target.slot], op);
    // A put that ends with a signal may free its source long before its link.
    const auto done = lane_for(connection).signal > Bytes() ? delivered : released;
    schedule.require(sent ? released(*sent) : round.entry(connection.from), send);
    schedule.require(received ? delivered(*received) : round.entry(connection.to), apply);
    if (left && (left != sent || done == delivered)) schedule.require(done(*left), send);
    if (arrived && arrived != left) schedule.require(done(*arrived), accept);
    if (sender.written) schedule.require(delivered(*sender.written), send);
    if (receiver.sent_up) schedule.require(released(*receiver.sent_up), apply);
    if (receiver.written && hop.is_sum) schedule.require(delivered(*receiver.written), apply);
    receiver.written = op;
    if (hop.is_sum) sender.sent_up = op;
  }

  Builder& b_;
  const Problem& problem_;
  const Carrier carrier_ = carrier_for(problem_);
  const bool is_allreduce_ = b_.call().collective == Collective::allreduce;
  const bool sums_ = b_.call().definition().sums;
  const Vector partial_sums_ = sums_ && !is_allreduce_ ? b_.scratch(b_.count() * b_.size()) : Vector();
  const int trees_ = static_cast<int>(problem_.settings.number("trees"));
  const int slices_ = static_cast<int>(problem_.settings.number("slices"));
  const int slices_per_root_ = trees_ * slices_;
  /// The slices of all trees: of the vector in an allreduce, and else of each block.
  const Blocks chunks_ = split_evenly(b_.count(), is_allreduce_ ? b_.size() * slices_per_root_ : slices_per_root_);
  const Bytes slice_ = b_.call().element * chunks_[0].size();
  HopGraph graph_;
  Timetable timetable_;

  /// By tree, slice and rank.
  std::vector<Holding> holdings_ = std::vector<Holding>(static_cast<size_t>(slices_per_root_) * b_.size() * b_.size());
  Side sending_{std::vector<std::map<int64_t, LaneState>>(b_.size())};
  Side receiving_ = sending_;
  std::map<std::tuple<bool, bool, int, int, int, int>, uint32_t> traits_;
};

}  // namespace

void write_on_lanes(Builder& b, const Problem& problem, const ArcGraph& graph,
                    const std::vector<TreePacking>& packings) {
  LaneWriter(b, problem, graph, packings).write();
}

}  // namespace collsim::packed_trees
