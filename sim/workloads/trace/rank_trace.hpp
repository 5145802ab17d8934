#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "schedule/collective.hpp"

namespace collsim::trace {

// Limits on input; docs/traces.md states them.
constexpr int most_ranks = 1 << 17;
constexpr size_t most_events = 5'000'000;  ///< in one file, of those that a replay uses
constexpr Bytes largest_call = 1024_GiB;
constexpr Seconds longest_recording{24 * 3600};

/// A delay after a node has ended.
struct Lag {
  int node = 0;
  Seconds delay;
};

/// A time that only the replay will tell: the latest of its lags. Recorded work just adds to the delays, so a rank's
/// thousands of kernels between two collectives cost the replay nothing.
struct Instant {
  std::vector<Lag> lags;  ///< no two of one node

  static Instant end_of(int node) { return {{{node, {}}}}; }
  /// Makes it no earlier than `delay` after `other`.
  void wait_for(const Instant& other, Seconds delay = {});
};

/// A unit does one thing at a time, in the order in which things become ready.
enum class Unit { none, host, gpu };

/// What cannot be folded into a lag: a rank's start, a communication, a place where many lags meet, or work whose
/// order is open.
struct Node {
  Instant ready;     ///< of earlier nodes
  Seconds duration;  ///< a communication keeps it unless it is matched
  Flops flops;
  Unit unit = Unit::none;
};

struct ProcessGroup {
  std::string name;
  std::vector<Rank> members;  ///< empty for all ranks
};

/// One rank's part in a collective or a message.
struct Communication {
  enum class Role { member, sender, receiver };

  Role role = Role::member;
  Collective collective = Collective::sendrecv;
  std::optional<Bytes> size;
  bool size_is_one_block = false;  ///< and so must be multiplied by the size of the group
  std::optional<Bytes> sent;       ///< these three of an alltoall, as far as they are known
  std::optional<Bytes> received;
  std::vector<int64_t> shares;  ///< of what is sent, by position in the group
  int group = 0;                ///< into RankTrace::groups
  Rank peer = 0;                ///< these two of a message
  int64_t tag = 0;

  int node = 0;
  int64_t step = 0;
  std::optional<Seconds> begin;  ///< as recorded, from the rank's origin
  std::optional<Seconds> duration;
  std::string place;  ///< for errors: "node 12"
};

/// One training step. A recording that marks none is one step.
struct RecordedStep {
  int64_t number = 0;
  Instant entry;
  Instant end;             ///< of the last GPU event that was launched in it
  Seconds recorded_entry;  ///< these two from the rank's origin
  Seconds recorded_end;
  Seconds undescribed;  ///< spent in communication of which the file does not tell the kind or the group
};

/// What a reader makes of one rank's file.
struct RankTrace {
  std::string file;
  std::optional<Rank> rank;
  std::optional<int> world_size;
  /// When node 0 ends, in seconds on the rank's clock; a double would lose the nanoseconds. None without a clock.
  std::optional<long double> origin;
  std::vector<ProcessGroup> groups{1};
  std::vector<Node> nodes{1};                 ///< the first is the rank's start
  std::vector<Communication> communications;  ///< those of a group, in the order in which it runs them
  std::vector<RecordedStep> steps;
  std::vector<std::string> warnings;

  /// These three return the end of the node that they add.
  Instant add(Node node);
  Instant add(Instant ready, Communication communication);
  /// The same time, in no more than `most_lags`. This keeps the graph's size linear in that of the trace.
  Instant shortened(Instant instant, size_t most_lags);
};

}  // namespace collsim::trace
