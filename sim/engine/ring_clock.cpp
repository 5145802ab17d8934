#include "engine/ring_clock.hpp"

#include <numeric>

namespace collsim {
namespace {

// Enough for the pattern of a node's hops, even 72 of them, to even out.
constexpr int64_t most_steps_followed = 256;

class RingClock {
 public:
  RingClock(const std::vector<RingHop>& hops, size_t window) : hops_(hops), window_(window), free_(hops.size()) {}

  void run(const Laps& laps) {
    if (laps.steps == 0) return;
    // Another size of slices starts when the last step is over.
    arrived_.assign(laps.slices.size(), arrived_.empty() ? free_ : arrived_.back());
    const int64_t followed = std::min(laps.steps, most_steps_followed);
    for (int64_t step = 0; step < followed; ++step)
      for (size_t slice = 0; slice < laps.slices.size(); ++slice) send(laps.slices[slice], arrived_[slice]);
    skip(period(laps) * static_cast<double>(laps.steps - followed));
  }

  const std::vector<Seconds>& last_arrivals() const { return arrived_.back(); }

 private:
  using Times = std::vector<Seconds>;  // by hop

  void send(Bytes size, Times& arrived) {
    if (recent_.size() < window_) recent_.emplace_back(hops_.size());
    Times& slot = recent_[sent_++ % window_];
    Seconds fed = arrived.back();
    for (size_t hop = 0; hop < hops_.size(); ++hop) {
      free_[hop] = std::max({free_[hop], fed, slot[hop]}) + size / hops_[hop].rate;
      fed = arrived[hop];
      slot[hop] = arrived[hop] = free_[hop] + hops_[hop].latency;
    }
  }

  // The slowest of three cycles sets it: a slice going round, one hop's own sending, and one hop's window.
  Seconds period(const Laps& laps) const {
    const Bytes step = std::accumulate(laps.slices.begin(), laps.slices.end(), Bytes());
    const Bytes largest = std::ranges::max(laps.slices);
    const double windows = static_cast<double>(laps.slices.size()) / static_cast<double>(window_);
    Seconds round;
    Seconds one_hop;
    for (const RingHop& hop : hops_) {
      round += largest / hop.rate + hop.latency;
      one_hop = std::max({one_hop, step / hop.rate, (largest / hop.rate + hop.latency) * windows});
    }
    return std::max(one_hop, round / static_cast<double>(hops_.size()));
  }

  void skip(Seconds time) {
    for (Seconds& moment : free_) moment += time;
    for (std::vector<Times>* all : {&arrived_, &recent_})
      for (Times& times : *all)
        for (Seconds& moment : times) moment += time;
  }

  const std::vector<RingHop>& hops_;
  size_t window_;
  Times free_;                  ///< when each has finished sending
  std::vector<Times> arrived_;  ///< each slice of the last step
  std::vector<Times> recent_;   ///< the arrivals of the last window of slices
  size_t sent_ = 0;
};

}  // namespace

std::vector<Seconds> ring_finishing_times(const std::vector<RingHop>& hops, const Stream& stream) {
  RingClock clock(hops, stream.window);
  for (const Laps& laps : stream.laps) clock.run(laps);
  return clock.last_arrivals();
}

}  // namespace collsim
