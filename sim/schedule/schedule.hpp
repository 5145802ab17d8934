#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schedule/call.hpp"
#include "schedule/runs.hpp"

namespace collsim {

using OpId = uint32_t;

constexpr size_t max_operations = 200'000'000;

/// Consecutive elements of one rank's buffer.
struct Span {
  Rank rank = 0;
  Buffer buffer = Buffer::input;
  Count offset = 0;
  Count count = 0;

  /// A part of it, counted from its own start.
  Span operator[](Range part) const { return {rank, buffer, offset + part.begin, part.size()}; }
  Range range() const { return {offset, offset + count}; }
};

/// "rank 3, output[512, 768)"
std::string to_string(const Span& span);

enum class Action : uint8_t {
  copy,           ///< target = source
  reduce,         ///< target = source + addend
  multicast,      ///< a switch copies the source to the target range of every rank in the group
  switch_reduce,  ///< a switch sums the source range of every rank in the group into the target
  compute,        ///< occupies the device for the traits' flops and the lane for their duration
  wait,           ///< only joins what it waits for
  circulate,      ///< one flow over all the hops of a ring's stream
};

/// How a transfer between two ranks is carried. A library may define more of these, and then gives their costs.
struct Transport {
  enum class Kind : uint8_t {
    message,   ///< two-sided; eager or rendezvous, by the library's limit. Must be correct as either
    buffered,  ///< two-sided, and the sender never waits for the receiver
    put,       ///< one-sided: the sender writes into the target's memory
  };

  std::string_view name = "message";
  Kind kind = Kind::message;

  static const Transport message, buffered, put;
  friend constexpr bool operator==(const Transport&, const Transport&) = default;
};

inline constexpr Transport Transport::message{};
inline constexpr Transport Transport::buffered{"buffered", Kind::buffered};
inline constexpr Transport Transport::put{"put", Kind::put};

/// Steps of a ring in which every hop sends the same slices, each when it has that slice of the step before.
struct RingSteps {
  int64_t steps = 0;
  std::vector<Count> slices;  ///< their lengths, on one channel
};

/// A pipeline whose slices are not stored one by one. streams.hpp says what its operations mean.
struct Stream {
  int window = 1;  ///< slices in flight on a hop
  // Of a ring only:
  std::vector<RingSteps> steps;
  Count width = 0;            ///< the elements that it carries of the vector, or of each rank's block
  std::vector<Count> blocks;  ///< by position, where that rank's block starts; empty if it both sums and shares

  bool is_exchange = false;

  bool is_ring() const { return !steps.empty(); }
};

constexpr int no_stream = -1;

/// One part of a message that is not contiguous, relative to the operation's offsets.
struct Piece {
  Count source = 0;
  Count target = 0;
  Count count = 0;

  friend bool operator==(const Piece&, const Piece&) = default;
};

/// What many operations have in common, stored once.
struct Traits {
  int phase = 0;  ///< index into Schedule::phases
  int round = 0;  ///< the step of the algorithm, for people; order comes from dependencies alone
  Transport transport;
  int source_lane = 0;  ///< overheads queue on a lane of their rank: a CPU, a thread block
  int target_lane = 0;
  int rail = -1;              ///< the NIC to use; -1 leaves it to the platform
  std::vector<Piece> pieces;  ///< their counts add up to the operation's; empty if it is contiguous
  std::vector<Rank> group;    ///< of a multicast or a switch reduction
  Seconds duration;           ///< of a computation
  Flops flops;                ///< of a computation
  int wire_factor = 1;        ///< bytes on the wire for each byte of payload, beyond what the transport adds
  Bytes signal;               ///< on the wire, but not payload
  int threads = 0;            ///< that copy a put together; 0 if they set no limit
  int channels = 1;           ///< that carry it side by side
  int64_t messages = 1;       ///< that it stands for
  int stream = no_stream;     ///< index into Schedule::streams
  int call = 0;               ///< index into Program::calls

  /// A switch reduction that names a rail goes up that rail of the fabric, and a multicast comes down it. Between the
  /// two, a buffer of the operations' own rank stands for the top switch's memory.
  bool is_in_fabric() const { return !group.empty() && rail >= 0; }

  friend bool operator==(const Traits&, const Traits&) = default;
};

/// A transfer if `from` and `to` differ, else work on one rank.
struct Operation {
  Count source_offset = 0;
  Count target_offset = 0;
  Count addend_offset = 0;
  Count count = 0;
  Rank from = 0;
  Rank to = 0;
  uint32_t traits = 0;
  Action action = Action::wait;
  Buffer source_buffer = Buffer::input;
  Buffer target_buffer = Buffer::output;
  Buffer addend_buffer = Buffer::output;

  static Operation copy(const Span& source, const Span& target) { return move(Action::copy, source, target, target); }
  /// `addend` lies on the target's rank.
  static Operation reduce(const Span& source, const Span& addend, const Span& target) {
    return move(Action::reduce, source, addend, target);
  }
  /// An operation without operands.
  static Operation on(Rank rank, Action action) { return {.from = rank, .to = rank, .action = action}; }

  bool is_local() const { return from == to && action != Action::multicast && action != Action::switch_reduce; }
  Span source() const { return {from, source_buffer, source_offset, count}; }
  Span target() const { return {to, target_buffer, target_offset, count}; }
  Span addend() const { return {to, addend_buffer, addend_offset, count}; }

 private:
  [[noreturn, gnu::noinline]] static void fail_to_fit(Span source, Span target);
  static Operation move(Action action, const Span& source, const Span& addend, const Span& target) {
    if (source.count != target.count || source.count < 0) fail_to_fit(source, target);
    return {.source_offset = source.offset,
            .target_offset = target.offset,
            .addend_offset = addend.offset,
            .count = source.count,
            .from = source.rank,
            .to = target.rank,
            .action = action,
            .source_buffer = source.buffer,
            .target_buffer = target.buffer,
            .addend_buffer = addend.buffer};
  }
};

/// An operation as a schedule hands it out, with its OpId.
using ScheduledOp = Numbered<Operation>;

/// A moment in the life of an operation, packed so that it can index an array of 3 x operations.
template <class Stage>
class Moment {
 public:
  Moment() = default;
  Moment(OpId op, Stage stage) : index_(op * 3 + static_cast<uint32_t>(stage)) {}

  OpId op() const { return index_ / 3; }
  Stage stage() const { return static_cast<Stage>(index_ % 3); }
  uint32_t index() const { return index_; }
  friend bool operator==(Moment, Moment) = default;

 private:
  uint32_t index_ = 0;
};

/// What can be waited for.
enum class Progress : uint8_t {
  started,    ///< the sender has issued it
  released,   ///< its source may be overwritten
  delivered,  ///< its target is written
};

/// What can wait.
enum class Step : uint8_t {
  send,     ///< issuing it; the only step that a put or a local operation needs
  receive,  ///< posting the receive of a two-sided transfer
  apply,    ///< writing the target from a temporary buffer, in which the data waits meanwhile
};

using Event = Moment<Progress>;
using Gate = Moment<Step>;

inline Event started(OpId op) { return {op, Progress::started}; }
inline Event released(OpId op) { return {op, Progress::released}; }
inline Event delivered(OpId op) { return {op, Progress::delivered}; }

struct Dependency {
  Event event;
  Gate gate;
};

/// A schedule's dependencies. Their order means nothing, so each kind is kept apart, where it forms runs.
class Dependencies {
 public:
  using Kinds = std::array<Runs<Dependency>, 9>;

  void push_back(Dependency one) { kinds_[kind_of(one.event.stage(), one.gate.stage())].push_back(one); }
  const Kinds& by_kind() const { return kinds_; }
  const Runs<Dependency>& between(Progress event, Step gate) const { return kinds_[kind_of(event, gate)]; }
  size_t size() const;

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Runs<Dependency>& kind : kinds_) kind.for_each(visit);
  }

 private:
  static size_t kind_of(Progress event, Step gate) {
    return 3 * static_cast<size_t>(gate) + static_cast<size_t>(event);
  }

  Kinds kinds_;
};

/// Consecutive operations of one round that are all staged, or all not. Sequencer says what the two words mean.
struct RoundPart {
  OpId end = 0;
  int round = 0;
  bool is_staged = false;
};

/// What a schedule's operations wait for: either listed, or implied by the rounds that they are in.
struct Precedence {
  /// If there are any, they hold every operation, all of which are local or two-sided, and nothing else orders those.
  std::vector<RoundPart> rounds;
  mutable std::optional<Dependencies> listed;  ///< of rounds, made when it is first asked for
};

struct Phase {
  std::string name;
  double block_imbalance = 1;  ///< of the blocks into which it cuts the vector
};

/// A call as part of a schedule. Its operations depend on no other call's.
struct GroupCall {
  Call call;  ///< with its ranks numbered within the group
  Library library{};
  std::vector<Rank> members;  ///< the job's rank for each of those
  Count scratch_count = 0;
  Range operations;
  int step = 0;
  int64_t times = 1;  ///< that the loops around it run it
};

/// Calls that run side by side, with no rank in two; or a loop over the steps that follow it.
struct ProgramStep {
  std::string name;
  std::vector<int> after;  ///< earlier steps of the same loop
  int loop = -1;           ///< the innermost one that it is in; -1 for none
  int64_t repeat = 0;      ///< of a loop, else 0
  int phase = 0;
  Range calls;  ///< for a loop, these two cover all that is in it
  Range operations;
  bool members_only = false;  ///< a rank that is not in it passes at once, without waiting for `after`
};

/// A schedule's calls, and the order in which a rank makes them. A rank enters a step when it has left those in
/// `after`, and passes through one that it is not in. It repeats a loop when it has left all of the loop's steps.
struct Program {
  std::vector<GroupCall> calls;
  std::vector<ProgramStep> steps;
};

struct Schedule;
/// Throws TooLarge if a schedule that is being built is already past the limits; see limits.hpp.
[[gnu::noinline]] void require_schedule_fits(const Schedule& schedule);

/// What is checked, replayed, counted and written to files, as plain data.
struct Schedule {
  Call call;          ///< `custom` if it holds a program
  Library library{};  ///< of that call
  Runs<Operation> operations;
  Precedence precedence;
  std::vector<Traits> traits;
  std::vector<Stream> streams;
  std::vector<Phase> phases;
  Count scratch_count = 0;  ///< the length of every rank's scratch buffer
  Program program;          ///< empty if it is one call
  /// Set by a schedule file, to name operations as the file does.
  std::function<std::string(OpId)> namer;

  bool is_program() const { return !program.steps.empty(); }
  /// One call is a program of one step.
  Program as_program() const;

  /// Whether its rounds are all that orders it, which lets the checker and the fast engine take it round by round.
  bool is_in_rounds() const { return !precedence.rounds.empty() && precedence.rounds.back().end == operations.size(); }
  const Dependencies& dependencies() const;

  /// Throws InputError past max_operations.
  OpId add(const Operation& operation) {
    constexpr size_t between_checks = 1 << 14;
    const size_t id = operations.size();
    operations.push_back(operation);
    if ((id + 1) % between_checks == 0) require_schedule_fits(*this);
    return static_cast<OpId>(id);
  }
  uint32_t add(Traits shared);
  int add(Stream stream);
  void require(Event event, Gate gate) { require({event, gate}); }
  void require(Dependency dependency) {
    if (!precedence.listed || !precedence.rounds.empty()) precedence = {.listed = dependencies()};
    precedence.listed->push_back(dependency);
  }
  /// The index of the phase of that name, which is added if it is new.
  int phase_named(std::string_view name);

  const Traits& traits_of(const Operation& operation) const { return traits[operation.traits]; }
  const Call& call_of(const Operation& operation) const {
    return is_program() ? program.calls[traits_of(operation).call].call : call;
  }
  /// How often one iteration runs it.
  int64_t times(const Operation& operation) const {
    return is_program() ? program.calls[traits_of(operation).call].times : 1;
  }
  Bytes payload(const Operation& operation) const { return call.element * operation.count; }
  bool is_two_sided(const Operation& operation) const {
    return operation.from != operation.to && traits_of(operation).transport.kind != Transport::Kind::put &&
           (operation.action == Action::copy || operation.action == Action::reduce);
  }
  /// "operation 41"
  std::string name(OpId op) const;
};

/// Calls `visit(source, addend, target)` for each contiguous move that an operation makes.
template <class Visit>
void for_each_move(const Schedule& schedule, const Operation& op, Visit visit) {
  const Traits& traits = schedule.traits_of(op);
  const auto on_rank = [](Span span, Rank rank) { return Span{rank, span.buffer, span.offset, span.count}; };
  if (op.action == Action::multicast) {
    for (const Rank rank : traits.group) visit(op.source(), op.addend(), on_rank(op.target(), rank));
  } else if (op.action == Action::switch_reduce) {
    for (const Rank rank : traits.group) visit(on_rank(op.source(), rank), op.target(), op.target());
  } else if (op.action == Action::copy || op.action == Action::reduce) {
    if (traits.pieces.empty()) visit(op.source(), op.addend(), op.target());
    for (const Piece& piece : traits.pieces) {
      const Range whole{0, piece.count};
      const Range there = whole.shifted(piece.target);
      visit(op.source()[whole.shifted(piece.source)], op.addend()[there], op.target()[there]);
    }
  }
}

}  // namespace collsim
