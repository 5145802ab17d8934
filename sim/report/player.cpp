#include "report/player.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "check/holdings.hpp"
#include "schedule/postcondition.hpp"
#include "schedule/product.hpp"
#include "schedule/streams.hpp"
#include "schedule/traffic.hpp"

namespace collsim {
namespace {

constexpr size_t most_operations = 50'000;
constexpr Tile most_tiles = 1024;

// A round, and how many messages of it must follow one another before.
using Depth = std::pair<int, int>;

// By event. Nothing is shallower than what it waits for, so the state after each depth is one that can occur.
std::vector<Depth> depths_of(const Schedule& schedule, const Order& order) {
  std::vector<Depth> depths(order.events().size());
  for (const Event event : order.events()) {
    const Operation& op = schedule.operations[event.op()];
    Depth depth{schedule.traits_of(op).round, 0};
    if (event.stage() == Progress::delivered && !op.is_local()) {
      depth = depths[started(event.op()).index()];
      ++depth.second;
    }
    order.for_each_cause(event, [&](Event cause) { depth = std::max(depth, depths[cause.index()]); });
    depths[event.index()] = depth;
  }
  return depths;
}

// Lays a rank's buffers along one line. Those that overlap keep their addresses; others stand side by side.
class AddressSpace {
 public:
  explicit AddressSpace(const Schedule& schedule) : call_(schedule.call), in_place_(call_.in_place()) {
    Count input_end = 0;
    for (Rank rank = 0; rank < call_.ranks; ++rank) input_end = std::max(input_end, call_.input_count(rank));
    const Count gap = call_.size() / call_.element;
    output_ = input_end + ceil_div(gap, 16);
    for (Rank rank = 0; rank < call_.ranks; ++rank)
      for (const Span& buffer : buffers(rank)) scratch_ = std::max(scratch_, place(buffer).end + ceil_div(gap, 16));
  }

  std::array<Span, 2> buffers(Rank rank) const {
    return {Span{rank, Buffer::input, 0, call_.input_count(rank)}, {rank, Buffer::output, 0, call_.output_count(rank)}};
  }

  Range place(const Span& span) const {
    if (const Product* product = call_.product.get())
      return Range{0, 1}.shifted(span.offset / product->tile_elements());
    if (span.buffer == Buffer::scratch) return span.range().shifted(scratch_);
    if (in_place_) return span.range().shifted(call_.address(span.rank, span.buffer));
    return span.range().shifted(span.buffer == Buffer::output ? output_ : 0);
  }

 private:
  const Call& call_;
  bool in_place_;
  Count output_ = 0;
  Count scratch_ = 0;
};

Json layout_of(const Schedule& schedule, const AddressSpace& addresses) {
  const Call& call = schedule.call;
  Json layout{{"ranks", call.ranks}, {"sums", call.definition().sums}, {"in_place", call.in_place()}};
  if (const Product* product = call.product.get()) {
    layout["grid"] = {product->grid.rows, product->grid.columns};
    layout["tiles"] = {product->tiles.m, product->tiles.n, product->tiles.k};
    return layout;
  }
  for (Rank rank = 0; rank < call.ranks; ++rank) {
    Json& own = layout["buffers"].emplace_back(Json::array());
    const auto [input, output] = addresses.buffers(rank);
    for (const Span& buffer : {input, output, Span{rank, Buffer::scratch, 0, schedule.scratch_count}})
      own.push_back({addresses.place(buffer).begin, addresses.place(buffer).end});
  }
  return layout;
}

struct Frame {
  std::vector<std::string> phases;
  std::map<std::tuple<Rank, Rank, size_t>, Bytes> messages;  ///< by sender, receiver and index into `phases`
  Json writes = Json::array();
};

Json frames_of(const Schedule& schedule, const AddressSpace& addresses) {
  const Order order(schedule);
  const std::vector<Depth> depths = depths_of(schedule, order);
  constexpr Depth start{-1, 0};
  std::map<Depth, Frame> frames{{start, {}}};
  for (OpId id = 0; id < schedule.operations.size(); ++id) {
    const Operation& op = schedule.operations[id];
    if (op.action == Action::wait || (op.is_local() && op.count == 0)) continue;
    Frame& frame = frames[depths[delivered(id).index()]];
    const std::string& name = schedule.phases[schedule.traits_of(op).phase].name;
    const size_t phase = std::ranges::find(frame.phases, name) - frame.phases.begin();
    if (phase == frame.phases.size()) frame.phases.push_back(name);
    for_each_hop(schedule, op, [&](const Hop& hop) {
      if (hop.from != hop.to) frame.messages[{hop.from, hop.to, phase}] += hop.bytes;
    });
  }
  for (const BufferState& holding : holdings(schedule, order)) {
    const Range place = addresses.place(holding.span);
    frames[holding.writer ? depths[delivered(*holding.writer).index()] : start].writes.push_back(
        {holding.span.rank, place.begin, place.end, holding.contributors});
  }
  Json steps = Json::array();
  for (const auto& [depth, frame] : frames) {
    Json messages = Json::array();
    for (const auto& [key, bytes] : frame.messages)
      messages.push_back({std::get<0>(key), std::get<1>(key), bytes.value(), std::get<2>(key)});
    steps.push_back({{"phases", frame.phases}, {"messages", messages}, {"writes", frame.writes}});
  }
  return steps;
}

}  // namespace

Json player_data(const Schedule& schedule) {
  const Call& call = schedule.call;
  if (call.ranks > most_ranks_followed) return fmt::format("The player shows up to {} ranks.", most_ranks_followed);
  if (call.collective == Collective::custom) return "The player shows one collective or one matrix product.";
  if (has_streams(schedule)) return player_data(without_streams(schedule));
  if (schedule.operations.size() > most_operations || (call.product && call.product->tile_count() > most_tiles))
    return "This schedule is too long for the player; try a smaller size.";
  try {
    const AddressSpace addresses(schedule);
    Json player = layout_of(schedule, addresses);
    player["steps"] = frames_of(schedule, addresses);
    return player;
  } catch (const CheckError& error) {
    return std::string("The checker refuses this schedule: ") + error.what();
  }
}

}  // namespace collsim
