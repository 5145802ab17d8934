#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "schedule/call.hpp"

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

/// How a transfer between two ranks is carried.
enum class Transport : uint8_t {
  message,   ///< two-sided; eager or rendezvous, by the library's limit. Must be correct as either
  buffered,  ///< two-sided, and the sender never waits for the receiver
  put,       ///< one-sided, as are all that follow: the sender's threads store into the target's memory
  proxy,     ///< a put that a proxy thread hands to the network, while the sender goes on
  ll,        ///< NCCL's protocols, which put into a FIFO at the receiver, and add as they go
  ll128,
  simple,
  nvls,
};

constexpr bool is_nccl_protocol(Transport transport) { return transport >= Transport::ll; }

/// Steps of a ring in which every hop sends the same slices, each when it has that slice of the step before.
struct RingSteps {
  int64_t steps = 0;
  std::vector<Bytes> slices;
};

/// A pipeline whose chunks are not replayed one by one (docs/nccl.md). Its operations share this through their traits.
struct Stream {
  int window = 1;  ///< slices in flight on a hop
  Bytes slice;     ///< of a chain or a tree, on one channel
  /// Of a ring. Its `circulate` operation then carries the data, and each transfer only ends one hop.
  std::vector<RingSteps> laps;
};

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
  Transport transport = Transport::message;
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
  std::shared_ptr<const Stream> stream;
  int call = 0;  ///< index into Schedule::calls()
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

  static Operation copy(const Span& source, const Span& target);
  /// `addend` lies on the target's rank.
  static Operation reduce(const Span& source, const Span& addend, const Span& target);
  /// An operation without operands.
  static Operation on(Rank rank, Action action) { return {.from = rank, .to = rank, .action = action}; }

  bool is_local() const { return from == to && action != Action::multicast && action != Action::switch_reduce; }
  Span source() const { return {from, source_buffer, source_offset, count}; }
  Span target() const { return {to, target_buffer, target_offset, count}; }
  Span addend() const { return {to, addend_buffer, addend_offset, count}; }
};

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

struct Phase {
  std::string name;
  double block_imbalance = 1;  ///< of the blocks into which it cuts the vector
};

/// A call, and the scratch space that its algorithm takes on every rank. Some costs depend on both.
struct CallShape {
  Call call;
  Count scratch_count = 0;
};

/// One call of an algorithm as plain data: what is checked, replayed and counted.
struct Schedule {
  Call call;
  std::vector<Operation> operations;
  std::vector<Dependency> dependencies;
  std::vector<Traits> traits;
  std::vector<Phase> phases;
  Count scratch_count = 0;  ///< the length of every rank's scratch buffer

  /// Set if the operations stand for many chunks each: gives the operations that the checker follows instead.
  std::function<Schedule()> proof;
  /// Set by a schedule file, to name operations as the file does.
  std::function<std::string(OpId)> namer;
  /// Of a program: the calls that it makes, each numbered within its own group of ranks.
  std::vector<CallShape> inner_calls;

  /// Its own call, and then the inner ones.
  std::vector<CallShape> calls() const;

  /// Throws InputError past max_operations.
  OpId add(const Operation& operation);
  uint32_t add(Traits shared);
  void require(Event event, Gate gate) { dependencies.push_back({event, gate}); }
  /// The index of the phase of that name, which is added if it is new.
  int phase_named(std::string_view name);

  const Traits& traits_of(const Operation& operation) const { return traits[operation.traits]; }
  Bytes payload(const Operation& operation) const { return call.element * operation.count; }
  bool is_two_sided(const Operation& operation) const;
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
