#include "engine/rounds/round_links.hpp"

namespace collsim::rounds {
namespace {

// A message's flow starts at the token 2 x its place, and ends at the next.
class FlowStarter : public Engine::Listener {
 public:
  FlowStarter(Engine& engine, std::span<Message> round) : engine_(engine), round_(round) {
    for (size_t place = 0; place < round.size(); ++place)
      if (!round[place].links.empty()) engine.after(round[place].at.flowing, 2 * place);
  }

  void ended(Engine::Token token) override {
    Message& message = round_[token / 2];
    if (token % 2 == 0)
      engine_.start(message.flow(), token + 1);
    else
      message.at.arrived = engine_.now();
  }

 private:
  Engine& engine_;
  std::span<Message> round_;
};

}  // namespace

bool RoundLinks::share(std::span<Message> round) {
  ++round_;
  if (!std::exchange(is_congested_, false)) return false;
  if (!engine_) engine_ = make_fast_engine(capacities_);
  engine_->restart();
  FlowStarter starter(*engine_, round);
  engine_->run(starter);
  for (const Message& message : round)
    for (const ResourceId link : message.links) uses_[link].until = std::max(uses_[link].until, message.at.arrived);
  return true;
}

std::vector<double> RoundLinks::bytes() const {
  std::vector<double> by_link(uses_.size());
  std::ranges::transform(uses_, by_link.begin(), &Use::bytes);
  return by_link;
}

}  // namespace collsim::rounds
