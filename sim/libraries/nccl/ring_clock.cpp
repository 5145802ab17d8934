#include "libraries/nccl/ring_clock.hpp"

#include <algorithm>

namespace collsim {
namespace {

// Enough for the pattern of a node's hops, even 72 of them, to even out.
constexpr int64_t most_steps_followed = 256;

class RingClock {
 public:
  RingClock(size_t hops, size_t window) : window_(window), free_(hops) {}

  void run(const TimedSteps& steps) {
    if (steps.steps == 0) return;
    // Another size of slices starts when the last step is over.
    arrived_.assign(steps.slices.size(), arrived_.empty() ? free_ : arrived_.back());
    const int64_t followed = std::min(steps.steps, most_steps_followed);
    for (int64_t step = 0; step < followed; ++step)
      for (size_t slice = 0; slice < steps.slices.size(); ++slice) send(steps.slices[slice], arrived_[slice]);
    skip(period(steps) * static_cast<double>(steps.steps - followed));
  }

  const std::vector<Seconds>& last_arrivals() const { return arrived_.back(); }

 private:
  using Times = std::vector<Seconds>;  // by hop

  void send(const std::vector<SliceTimes>& hops, Times& arrived) {
    if (recent_.size() < window_) recent_.emplace_back(hops.size());
    Times& slot = recent_[sent_++ % window_];
    Seconds fed = arrived.back();
    for (size_t hop = 0; hop < hops.size(); ++hop) {
      free_[hop] = std::max({free_[hop], fed, slot[hop]}) + hops[hop].sending;
      fed = arrived[hop];
      slot[hop] = arrived[hop] = free_[hop] + hops[hop].latency;
    }
  }

  // The slowest of three cycles sets it: a slice going round, one hop's own sending, and one hop's window.
  Seconds period(const TimedSteps& steps) const {
    const double windows = static_cast<double>(steps.slices.size()) / static_cast<double>(window_);
    Seconds round;
    Seconds one_hop;
    for (size_t hop = 0; hop < free_.size(); ++hop) {
      Seconds sending;
      Seconds longest;
      for (const std::vector<SliceTimes>& slice : steps.slices) {
        sending += slice[hop].sending;
        longest = std::max(longest, slice[hop].sending + slice[hop].latency);
      }
      round += longest;
      one_hop = std::max({one_hop, sending, longest * windows});
    }
    return std::max(one_hop, round / static_cast<double>(free_.size()));
  }

  void skip(Seconds time) {
    for (Seconds& moment : free_) moment += time;
    for (std::vector<Times>* all : {&arrived_, &recent_})
      for (Times& times : *all)
        for (Seconds& moment : times) moment += time;
  }

  size_t window_;
  Times free_;                  ///< when each has finished sending
  std::vector<Times> arrived_;  ///< each slice of the last step
  std::vector<Times> recent_;   ///< the arrivals of the last window of slices
  size_t sent_ = 0;
};

}  // namespace

std::vector<Seconds> ring_finishing_times(const std::vector<TimedSteps>& steps, int window) {
  RingClock clock(steps[0].slices[0].size(), window);
  for (const TimedSteps& alike : steps) clock.run(alike);
  return clock.last_arrivals();
}

}  // namespace collsim
