#include "engine/fast/fast_engine.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "engine/fast/flow_batch.hpp"
#include "engine/fast/flows.hpp"

namespace collsim {
namespace fast {
namespace {

class FastEngine : public RestartableEngine {
 public:
  explicit FastEngine(const std::vector<Rate>& capacities)
      : capacities_(capacities), batch_(capacities), flows_(capacities) {}

  Seconds now() const override { return now_; }

  void restart() override { now_ = Seconds(); }

  void after(Seconds delay, Token token) override { delays_.add(now_ + delay, token); }

  void start(const Flow& flow, Token token) override {
    const auto is_taken = [&](ResourceId resource) { return flows_.uses(resource); };
    const auto is_in_batch = [&](ResourceId resource) { return batch_.uses(resource); };
    const Rate peak = rate_alone(flow);
    if (peak == unlimited) return after(Seconds(), token);
    if (batch_.admits(flow) && std::ranges::none_of(flow.resources, is_taken)) return batch_.add(flow, token);
    if (!batch_.empty() && std::ranges::any_of(flow.resources, is_in_batch)) split_batch();
    flows_.add(flow, peak, token);
  }

  void run(Listener& listener) override {
    for (;;) {
      if (batch_.is_gathering() && !batch_.try_set_off(now_)) split_batch();
      flows_.solve(now_);
      const Seconds next = std::min({delays_.next(), batch_.end(), flows_.next_end()});
      if (next == never) return;
      now_ = std::max(now_, next);
      end_all_due(now_ * rounding, listener);
    }
  }

 private:
  Rate rate_alone(const Flow& flow) const {
    Rate rate = flow.cap;
    for (const ResourceId resource : flow.resources) rate = std::min(rate, capacities_[resource]);
    return rate;
  }

  void split_batch() {
    batch_.break_up(now_, [&](const Flow& rest, Token token) { flows_.add(rest, rate_alone(rest), token); });
  }

  // The flows are removed first, so that those which the listener starts do not meet them.
  void end_all_due(Seconds time, Listener& listener) {
    batch_.take_ended(time, ended_);
    flows_.take_ended(time, ended_);
    while (delays_.next() <= time) {
      now_ = std::max(now_, delays_.next());
      delays_.take_next([&](Token token) { ended_.push_back(token); });
    }
    boost::sort::pdqsort(ended_.begin(), ended_.end());
    for (const Token token : ended_) listener.ended(token);
    ended_.clear();
    listener.settle();
  }

  const std::vector<Rate>& capacities_;
  Seconds now_;
  EventQueue<Token> delays_;
  FlowBatch batch_;
  Flows flows_;
  std::vector<Token> ended_;
};

}  // namespace
}  // namespace fast

std::unique_ptr<RestartableEngine> make_fast_engine(const std::vector<Rate>& capacities) {
  return std::make_unique<fast::FastEngine>(capacities);
}

}  // namespace collsim
