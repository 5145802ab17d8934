#include "schedule/formats/yaml_rounds.hpp"

#include <fmt/core.h>

#include <map>

#include "core/text.hpp"
#include "schedule/limits.hpp"
#include "schedule/sequencer.hpp"
#include "schedule/streams.hpp"

namespace collsim {
namespace {

constexpr Count max_written_position = Count{1} << 56;
constexpr Count max_stride = Count{1} << 40;
constexpr int max_lane = 4095;

// A part of a scalar, which errors still place and name as the whole.
Value part_of(Value whole, size_t begin, size_t end = std::string::npos) {
  whole.text = trimmed(whole.text.substr(begin, end - begin));
  return whole;
}

Span parse_span(const Value& value) {
  const size_t space = parse_text(value).find(' ');
  const size_t colon = value.text.find(':');
  if (colon == std::string::npos || space > colon || space + 1 == colon || colon + 1 == value.text.size() ||
      value.text.find('[') != std::string::npos)
    value.fail_expecting("a buffer and a range, such as 'output 0:4'");
  const Range range{parse_position(part_of(value, space, colon)), parse_position(part_of(value, colon + 1))};
  if (range.end < range.begin) value.fail_expecting("a range that ascends");
  return {0, as::choice<Buffer>("buffer").parse(part_of(value, 0, space)), range.begin, range.size()};
}

Piece parse_piece(const Value& value) {
  if (!value.is_list() || value.items.size() != 3) value.fail_expecting("[source, target, count]");
  return {parse_position(value.items[0]), parse_position(value.items[1]), parse_position(value.items[2])};
}

Action parse_action(const Value& value) {
  for (const char* one_end : {"send", "recv", "receive", "put"})
    if (same_name(value.text, one_end))
      value.fail(
          fmt::format("there is no '{}': one operation stands for both ends of a transfer; write 'do: copy' "
                      "with 'from' and 'to', or 'do: reduce' to add at the receiver",
                      value.text));
  return as::choice<Action>("action").parse(value);
}

Count parse_stride(const Value& value) {
  const Count size = parse_position(parse_text(value).starts_with('-') ? part_of(value, 1) : value);
  if (size > max_stride) value.fail("the stride is too large");
  return value.text.starts_with('-') ? -size : size;
}

Type<Transport> transport_type(std::span<const Transport> transports) {
  std::vector<std::string> names;
  for (const Transport& transport : transports) names.emplace_back(transport.name);
  const Type<size_t> position = as::one_of(names, "transport");
  return {position.description, [=](const Value& value) { return transports[position.parse(value)]; }};
}

// The keys of one operation.
struct Entry {
  Action action = Action::copy;
  std::optional<Rank> from;
  std::optional<Rank> to;
  Span source;
  std::optional<Span> target;
  std::optional<Span> addend;
  std::optional<bool> staged;
  std::optional<std::string> id;
  std::array<std::vector<Value>, 3> waits;  ///< by Step
  Traits traits;
  double flops = 0;
  int times = 1;
  std::array<Count, 5> stride{};  ///< of from, to, source, target and addend

  void declare(Keys& keys, const Schedule& schedule, std::span<const Transport> transports) {
    const int ranks = schedule.call.ranks;
    const Type<Rank> rank = as::integer(0, ranks - 1);
    const Type<Span> span{"a buffer and a range", parse_span};
    keys.add("do", action, Type<Action>{"an action", parse_action}, "What it does");
    keys.add("from", from, rank, "The rank that issues it");
    keys.add("to", to, rank, "By default the same");
    keys.add("source", source, span, "What it reads");
    keys.add("target", target, span, "What it writes; by default the same range");
    keys.add("addend", addend, span, "What a reduction adds the source to; by default the target");
    keys.add("staged", staged, as::flag(), "Whether it lands only after the receiver's sends of the round have left");
    keys.add("id", id, as::text(), "For others to wait for it");
    for (const Step step : all_values<Step>())
      keys.add(name_of(step), waits[static_cast<size_t>(step)], as::list_of(as::unread()), "What that step waits for");
    keys.add("transport", traits.transport, transport_type(transports), "How it is carried");
    keys.add("lane", traits.source_lane, as::integer(0, max_lane), "The sender's CPU or thread block");
    keys.add("to_lane", traits.target_lane, as::integer(0, max_lane), "The receiver's");
    keys.add("rail", traits.rail, as::integer(0, max_lane), "The NIC to use");
    keys.add("pieces", traits.pieces, as::list_of(Type<Piece>{"pieces", parse_piece}), "Of a scattered message");
    keys.add("group", traits.group, as::list_of(rank), "Of a multicast or a switch reduction");
    keys.add("duration", traits.duration, as::time(), "Of a computation");
    keys.add("flops", flops, as::number(0, 1e30), "Of a computation");
    keys.add("wire_factor", traits.wire_factor, as::integer(1, 1024), "Bytes on the wire for each of payload");
    keys.add("signal", traits.signal, as::size(), "On the wire, but not payload");
    keys.add("threads", traits.threads, as::integer(0, 1 << 20), "That copy a put together");
    keys.add("channels", traits.channels, as::integer(1, max_lane), "That carry it side by side");
    keys.add("messages", traits.messages, Type<Count>{"a number", parse_position}, "That it stands for");
    keys.add("stream", traits.stream, as::integer(0, std::numeric_limits<int>::max()), "Its place among the 'streams'");
    keys.add("times", times, as::integer(1, max_ranks), "Makes it a run of that many operations");
    for (size_t i = 0; i < stride.size(); ++i)
      keys.add(std::string("stride.") + stride_keys[i], stride[i], Type<Count>{"a whole number", parse_stride},
               "What each operation of the run adds");
  }

  Operation operation(const Value& written, const Call& call) const {
    if (!from) written.fail("an operation needs 'from', the rank that issues it");
    if ((target || addend) && !written.find("source"))
      written.fail("the operation needs a 'source', such as 'source: input 0:4'");
    const auto on = [](Rank rank, Span span) { return Span{rank, span.buffer, span.offset, span.count}; };
    const Span there = on(to.value_or(*from), target.value_or(source));
    for (const Span& other : {there, addend.value_or(there)})
      if (other.count != source.count)
        written.fail(fmt::format("'{}' and '{}' must have one length", yaml_text(source), yaml_text(other)));
    if (source.count > max_payload / call.element)
      written.fail("an operation carries at most " + to_string(max_payload));
    if (addend && action != Action::reduce && action != Action::compute)
      written.fail(fmt::format("'{}' takes no 'addend'; to add, write 'do: reduce'", name_of(action)));
    if ((traits.duration > Seconds() || flops > 0) && action != Action::compute && action != Action::wait)
      written.fail("'duration' and 'flops' go with 'do: compute'");
    const bool is_switched = action == Action::multicast || action == Action::switch_reduce;
    if (there.rank != *from && action != Action::copy && action != Action::reduce)
      written.fail(fmt::format("'{}' takes no 'to'", name_of(action)));
    if (is_switched == traits.group.empty())
      written.fail("'group' goes with multicast and switch-reduce, which need it");
    if (!target && source.count > 0) check_default_target(written, call);
    Count in_pieces = 0;
    for (const Piece& piece : traits.pieces) in_pieces = std::min(in_pieces + piece.count, max_written_position);
    if (!traits.pieces.empty() && in_pieces != source.count)
      written.fail("the pieces must add up to the source's length");
    Operation made = Operation::reduce(on(*from, source), addend.value_or(there), there);
    made.action = action;
    return made;
  }

  // The operation that stands `place` after the first of a run.
  Operation moved_on(Operation op, int place, const Value& written, int ranks) const {
    std::array<Count, 5> at{op.from, op.to, op.source_offset, op.target_offset, op.addend_offset};
    for (size_t i = 0; i < at.size(); ++i) {
      at[i] += stride[i] * place;
      if (at[i] < 0 || at[i] > (i < 2 ? ranks - 1 : max_written_position))
        written.fail(fmt::format("the run takes '{}' to {}, which is out of range", stride_keys[i], at[i]));
    }
    if ((at[0] == at[1]) != (op.from == op.to))
      written.fail("the operations of a run must be all transfers, or all on one rank");
    std::tie(op.from, op.to, op.source_offset, op.target_offset, op.addend_offset) = std::tuple_cat(at);
    return op;
  }

  // Where it is unlikely to be meant, the target must be spelled out.
  void check_default_target(const Value& written, const Call& call) const {
    if (action == Action::compute || action == Action::wait) return;
    if (!to && !addend && traits.group.empty() && traits.pieces.empty())
      written.fail(
          fmt::format("the {} would write '{}' of rank {} onto itself; add 'to: RANK' to send it, or a "
                      "'target' on the same rank",
                      name_of(action), yaml_text(source), from.value_or(0)));
    if (source.buffer == Buffer::input && !call.in_place())
      written.fail(fmt::format("without a 'target', the {} would overwrite the input; add one, such as 'target: {}'",
                               name_of(action), yaml_text({0, Buffer::output, source.offset, source.count})));
  }
};

class RoundReader {
 public:
  RoundReader(Schedule& schedule, Ordering ordering, std::span<const Transport> transports)
      : schedule_(schedule), ordering_(ordering), sequencer_(schedule) {
    entry_.declare(entry_keys_, schedule, transports);
  }

  void read_round(const Value& round) {
    std::string phase = name_of(schedule_.call.collective);
    std::vector<Value> operations;
    Keys keys;
    keys.add("phase", phase, as::text(), "What --detail groups rounds by");
    keys.add("operations", operations, as::list_of(as::unread()), "Each rank's start together");
    if (round.find("do") || round.find("from"))
      round.fail("this is an operation, where a round belongs; put it in the list of a round's 'operations'");
    keys.read(round);
    const Traits shared{.phase = schedule_.phase_named(phase), .round = sequencer_.next_round()};
    for (const Value& operation : operations) read_operation(operation, shared);
  }

  std::vector<int> finish() {
    // Of a custom schedule, no memory is followed.
    if (scratch_needed_ > schedule_.scratch_count && schedule_.call.collective != Collective::custom)
      throw InputError(furthest_in_scratch_,
                       fmt::format("the operation reaches past the scratch buffer, which has {} elements; write "
                                   "'scratch: {}' at the top of the file",
                                   schedule_.scratch_count, scratch_needed_));
    sequencer_.finish();
    for (const auto& [gate, awaited] : waits_) schedule_.require(event_of(awaited), gate);
    return std::move(lines_);
  }

 private:
  void read_operation(const Value& written, const Traits& shared) {
    entry_ = {.traits = shared};
    if (const Value* rank = written.find("rank")) rank->fail("write 'from' for the rank that issues an operation");
    entry_keys_.read(written);
    entry_.traits.flops = Flops(entry_.flops);
    if (entry_.traits.stream >= std::ssize(schedule_.streams))
      written.fail(fmt::format("there is no stream {}; 'streams' lists {}, counted from 0", entry_.traits.stream,
                               schedule_.streams.size()));
    if (entry_.times > 1 && entry_.id) written.fail("a run of operations takes no 'id'");
    Operation first = entry_.operation(written, schedule_.call);
    first.traits = schedule_.add(entry_.traits);
    if (first.action == Action::circulate &&
        (entry_.traits.stream == no_stream || !schedule_.streams[entry_.traits.stream].is_ring()))
      written.fail("'circulate' needs a 'stream' that has 'steps'");
    for (int place = 0; place < entry_.times; ++place)
      add(entry_.moved_on(first, place, written, schedule_.call.ranks), written);
  }

  void add(const Operation& operation, const Value& written) {
    if (!is_ring_hop(schedule_, operation)) note_scratch(operation, written);
    const OpId op = ordering_ == Ordering::listed
                        ? schedule_.add(operation)
                        : sequencer_.add(operation, entry_.staged.value_or(operation.action == Action::reduce));
    lines_.push_back(written.where.line);
    lines_.resize(schedule_.operations.size(), -written.where.line);
    if (entry_.id && !ids_.try_emplace(*entry_.id, op).second)
      written.fail(fmt::format("id '{}' is repeated", *entry_.id));
    for (const Step step : all_values<Step>())
      for (const Value& awaited : entry_.waits[static_cast<size_t>(step)]) waits_.emplace_back(Gate(op, step), awaited);
  }

  void note_scratch(const Operation& operation, const Value& written) {
    for_each_move(schedule_, operation, [&](const Span& source, const Span& addend, const Span& target) {
      for (const Span& span : {source, addend, target}) {
        if (span.buffer != Buffer::scratch || span.count == 0 || span.range().end <= scratch_needed_) continue;
        scratch_needed_ = span.range().end;
        furthest_in_scratch_ = written.where;
      }
    });
  }

  // "7" or "7 released"
  Event event_of(const Value& awaited) const {
    const size_t space = parse_text(awaited).find(' ');
    const auto op = ids_.find(awaited.text.substr(0, space));
    if (op == ids_.end())
      awaited.fail(fmt::format("no operation has the id '{}'; give it one with 'id'", awaited.text.substr(0, space)));
    if (space == std::string::npos) return delivered(op->second);
    return {op->second, as::choice<Progress>("event").parse(part_of(awaited, space))};
  }

  Schedule& schedule_;
  Ordering ordering_;
  Sequencer sequencer_;
  Entry entry_;
  Keys entry_keys_;
  std::map<std::string, OpId> ids_;
  std::vector<std::pair<Gate, Value>> waits_;
  std::vector<int> lines_;
  Count scratch_needed_ = 0;
  Location furthest_in_scratch_;
};

// A few runs can stand for more operations than there is memory for.
double operations_in(const std::vector<Value>& rounds) {
  double count = 0;
  for (const Value& round : rounds)
    if (const Value* operations = round.find("operations"))
      for (const Value& operation : operations->items)
        count += operation.find("times") ? as::integer(1, max_ranks).parse(*operation.find("times")) : 1;
  return count;
}

}  // namespace

Count parse_position(const Value& value) {
  const Count position = as::count().parse(value);
  if (position > max_written_position) value.fail("the position is too large");
  return position;
}

std::vector<int> read_rounds(const std::vector<Value>& rounds, Ordering ordering, std::span<const Transport> transports,
                             Schedule& schedule) {
  with_remedy("use shorter runs", [&] { require_operations_fit(operations_in(rounds), schedule.call.collective); });
  RoundReader reader(schedule, ordering, transports);
  for (const Value& round : rounds) reader.read_round(round);
  return reader.finish();
}

}  // namespace collsim
