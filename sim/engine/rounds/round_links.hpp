#pragma once

#include "engine/fast/fast_engine.hpp"
#include "engine/rounds/priced_round.hpp"

namespace collsim::rounds {

/// The links, as the flows of one round after the other cross them.
class RoundLinks {
 public:
  explicit RoundLinks(const Platform& platform) : capacities_(platform.capacities()), uses_(platform.link_count()) {}

  /// Takes the flow's start, and sets its arrival as if it met no other. False if it may meet one of an earlier round.
  bool add(Message& message) {
    message.at.arrived = message.at.flowing + message.duration;
    bool is_apart = true;
    for (const ResourceId link : message.links) {
      Use& use = uses_[link];
      if (std::exchange(use.round, round_) == round_) {
        is_congested_ |= (use.demand += message.rate) > capacities_[link];
      } else {
        use.earlier = use.until;
        use.demand = message.rate;
      }
      is_apart &= message.at.flowing * rounding >= use.earlier;
      use.until = std::max(use.until, message.at.arrived);
      use.bytes += message.bytes;
    }
    return is_apart;
  }

  /// Ends the round. If its flows ask more of a link than it has, this corrects their arrivals, and returns true.
  bool share(std::span<Message> round);

  /// Of all rounds, by link.
  std::vector<double> bytes() const;

 private:
  struct Use {
    size_t round = 0;  ///< the last that crossed it
    Rate demand;       ///< of that round's flows
    Seconds until;     ///< when they are over ...
    Seconds earlier;   ///< ... and those of the rounds before
    double bytes = 0;
  };

  const std::vector<Rate>& capacities_;
  std::vector<Use> uses_;
  size_t round_ = 1;
  bool is_congested_ = false;
  std::unique_ptr<RestartableEngine> engine_;
};

}  // namespace collsim::rounds
