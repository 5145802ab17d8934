#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "algorithms/algorithm.hpp"

// What an algorithm of no library needs in order to run at the costs of any.
namespace collsim {

/// How one lane, a CPU or a thread block, sends a message.
struct Lane {
  Transport transport;
  Rate rate = unlimited;  ///< of one message on it, however fast the links are
  int threads = 0;
  Bytes signal;

  void apply_to(Traits& traits) const;
};

/// How a library carries the messages of an algorithm that is not its own.
struct Carrier {
  std::function<Lane(Bytes message, bool within_domain)> lane;
  /// Whether a rank has many lanes, which put. Otherwise it has one, which sends ordinary messages.
  bool has_thread_blocks = false;
  int most_channels = 1;         ///< the lanes that can carry one message side by side
  std::optional<Traits> launch;  ///< of a wait that lasts as long as it takes to start them
  bool stripes = false;          ///< whether it spreads a message that names no rail over several NICs

  /// How many channels are worth giving to a message.
  int channels_for(Bytes message) const;
};

/// The list of libraries defines this.
Carrier carrier_for(const Problem& problem);

/// One round of a builder, within which operations have an order of their own.
class OpenRound {
 public:
  /// Each rank also spends at least the launch of that many channels in it.
  OpenRound(Builder& builder, const Carrier& carrier, int channels);

  int number() const { return number_; }
  /// When the rank begins the round.
  Event entry(Rank rank) const { return delivered(entries_[rank]); }
  void end_after(Rank rank, Event event) const;

 private:
  Builder& builder_;
  int number_;
  std::vector<OpId> entries_;
};

/// Has the problem's library carry the messages that `write(builder, part)` adds. Each part has rounds of its own.
void carry_side_by_side(Builder& b, const Problem& problem, int parts, const std::function<void(Builder&, int)>& write);

/// For `build`, from an algorithm of one part.
std::function<void(Builder&, const Problem&)> carried(std::function<void(Builder&, const Problem&)> algorithm);

/// The most that a rank needs: one for each channel of each lane on which it sends, or receives. Ordinary messages all
/// have one lane, and count once for each peer instead.
int thread_blocks_of(const Schedule& schedule);

}  // namespace collsim
