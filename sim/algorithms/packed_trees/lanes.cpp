#include "algorithms/packed_trees/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "algorithms/carrier.hpp"
#include "algorithms/patterns.hpp"

namespace collsim::packed_trees {
namespace {

class LaneWriter {
 public:
  LaneWriter(Builder& b, const Problem& problem, const TreePacking& packing, const Timetable& timetable)
      : b_(b),
        timetable_(timetable),
        carrier_(carrier_for(problem)),
        slices_(static_cast<int>(problem.settings.number("slices"))),
        trees_per_root_(static_cast<int>(packing.trees.size()) / b.size()),
        chunks_(split_evenly(b.count(), trees_per_root_ * slices_ * (is_allreduce_ ? b.size() : 1))),
        holdings_(packing.trees.size() * slices_ * b.size()) {
    const Bytes slice = b.call().element * chunks_[0].size();
    // On the busiest link, the time of all slices for each byte of one.
    const double longest = packing.busy.empty() ? 0 : std::ranges::max(packing.busy) * slices_;
    for (const Connection& connection : timetable.connections) {
      const std::vector<Slot>& slots = problem.machine.slots;
      const Lane lane = carrier_.lane(slice, slots[connection.from].domain == slots[connection.to].domain);
      lanes_.push_back(lanes_for(connection, lane, slice, Rate(connection.transfers / longest)));
    }
  }

  void write() {
    const OpenRound round(b_, carrier_, most_blocks());
    if (!sums_) b_.use(traits_for("allgather", round));
    for (const Rank r : sums_ ? std::vector<Rank>() : b_.ranks()) textbook::send_block(b_, r, r);
    for (const SliceTransfer& transfer : timetable_.transfers) add(transfer, round);
    for (size_t index = 0; index < lanes_.size(); ++index)
      for (const LaneState& lane : lanes_[index].lanes) {
        if (!lane.last) continue;
        round.end_after(timetable_.connections[index].from, released(*lane.last));
        round.end_after(timetable_.connections[index].to, delivered(*lane.last));
      }
  }

 private:
  struct LaneState {
    std::optional<OpId> last;
    std::optional<OpId> before_last;
    std::array<std::optional<uint32_t>, 2> traits;  ///< of its copies, and of its sums
  };
  struct ConnectionLanes {
    Lane kind;
    int channels = 1;
    std::vector<LaneState> lanes;
    size_t dealt = 0;
  };
  // What has happened to one slice on one rank.
  struct Holding {
    std::optional<OpId> written;  ///< if nothing has, the rank has only its own input
    std::optional<OpId> sent_up;
  };

  ConnectionLanes lanes_for(const Connection& connection, const Lane& kind, Bytes slice, Rate needed) const {
    // A lane also spends time between slices, and must catch up after it has waited for data.
    const double useful_share = KNOB("U", 0.55);
    constexpr double most_blocks = 64;
    const double wanted = kind.rate < unlimited ? std::min(most_blocks, needed / (kind.rate * useful_share)) : 0;
    const int blocks = std::max(1, static_cast<int>(std::ceil(wanted)));
    const int in_flight = KNOB("L", 2);
    const int fewest_lanes =
        carrier_.has_thread_blocks && kind.rate < unlimited ? std::min(in_flight, blocks) : in_flight;
    const auto channels =
        static_cast<int>(std::min<Count>(ceil_div(blocks, fewest_lanes), carrier_.channels_for(slice)));
    const Count lanes =
        std::min<Count>(std::max<Count>(fewest_lanes, ceil_div(blocks, channels)), connection.transfers);
    return {kind, channels, std::vector<LaneState>(lanes)};
  }

  int most_blocks() const {
    std::vector<int> blocks(b_.size());
    for (size_t index = 0; index < lanes_.size(); ++index)
      for (const Rank end : {timetable_.connections[index].from, timetable_.connections[index].to})
        blocks[end] += lanes_[index].channels * static_cast<int>(lanes_[index].lanes.size());
    return std::ranges::max(blocks);
  }

  Traits traits_for(std::string_view phase, const OpenRound& round) const {
    Traits traits = b_.traits();
    traits.phase = b_.phase_for(phase);
    traits.round = round.number();
    return traits;
  }

  Operation operation_for(const SliceTransfer& transfer, const Holding& sender, const Holding& receiver) const {
    const auto [from, to, count] = timetable_.connections[transfer.connection];
    const Rank root = transfer.tree % b_.size();
    const int share = transfer.tree / b_.size() + (is_allreduce_ ? root * trees_per_root_ : 0);
    const Range chunk = chunks_[share * slices_ + transfer.slice];
    const Range in_vector = is_allreduce_ ? chunk : chunk.shifted(root * b_.count());
    const auto input = [&](Rank r) { return b_.input(r)[sums_ ? in_vector : chunk]; };
    const auto held = [&](Rank r) {
      if (!partial_sums_) return b_.output(r)[in_vector];
      return r == root ? b_.output(r)[chunk] : partial_sums_(r)[in_vector];
    };
    const Span source = sender.written ? held(from) : input(from);
    return transfer.is_sum ? Operation::reduce(source, receiver.written ? held(to) : input(to), held(to))
                           : Operation::copy(source, held(to));
  }

  void add(const SliceTransfer& transfer, const OpenRound& round) {
    const Connection& connection = timetable_.connections[transfer.connection];
    Holding* const of_slice = &holdings_[(static_cast<size_t>(transfer.tree) * slices_ + transfer.slice) * b_.size()];
    Holding& sender = of_slice[connection.from];
    Holding& receiver = of_slice[connection.to];
    Operation operation = operation_for(transfer, sender, receiver);
    if (operation.count == 0) return;

    ConnectionLanes& all = lanes_[transfer.connection];
    const size_t number = all.dealt++ % all.lanes.size();
    LaneState& lane = all.lanes[number];
    Schedule& schedule = b_.schedule();
    std::optional<uint32_t>& shared = lane.traits[transfer.is_sum ? 1 : 0];
    if (!shared) {
      Traits traits = traits_for(transfer.is_sum ? "reduce-scatter" : "allgather", round);
      all.kind.apply_to(traits);
      traits.channels = all.channels;
      traits.source_lane = traits.target_lane = carrier_.has_thread_blocks ? static_cast<int>(number) : 0;
      shared = schedule.add(std::move(traits));
    }
    operation.traits = *shared;

    const OpId op = schedule.add(operation);
    const Gate send(op, Step::send);
    const Gate apply(op, Step::apply);
    schedule.require(lane.last ? released(*lane.last) : round.entry(connection.from), send);
    schedule.require(lane.last ? delivered(*lane.last) : round.entry(connection.to), apply);
    if (lane.before_last) schedule.require(delivered(*lane.before_last), send);  // a receiver has room for two slices
    if (sender.written) schedule.require(delivered(*sender.written), send);
    if (receiver.sent_up) schedule.require(released(*receiver.sent_up), apply);
    if (receiver.written && transfer.is_sum) schedule.require(delivered(*receiver.written), apply);
    lane.before_last = std::exchange(lane.last, op);
    receiver.written = op;
    if (transfer.is_sum) sender.sent_up = op;
  }

  Builder& b_;
  const Timetable& timetable_;
  const Carrier carrier_;
  const bool is_allreduce_ = b_.call().collective == Collective::allreduce;
  const bool sums_ = b_.call().definition().sums;
  const Vector partial_sums_ = sums_ && !is_allreduce_ ? b_.scratch(b_.count() * b_.size()) : Vector();
  const int slices_;
  const int trees_per_root_;
  const Blocks chunks_;                 ///< the slices of all trees: of the vector in an allreduce, else of a block
  std::vector<Holding> holdings_;       ///< by tree, slice and rank
  std::vector<ConnectionLanes> lanes_;  ///< by connection
};

}  // namespace

void write_on_lanes(Builder& b, const Problem& problem, const TreePacking& packing, const Timetable& timetable) {
  LaneWriter(b, problem, packing, timetable).write();
}

}  // namespace collsim::packed_trees
