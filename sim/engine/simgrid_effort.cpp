#include "engine/simgrid_effort.hpp"

#include <unordered_map>
#include <utility>

#include "engine/fast/fast_engine.hpp"

namespace collsim {
namespace {

// Measured with SimGrid 3.32.
constexpr Seconds per_replay{3e-3};
constexpr Seconds per_operation{1e-6};  // at least
constexpr Seconds per_delay{0.2e-6};
constexpr Seconds per_flow{1e-6};
constexpr Seconds per_flow_in_flight{5e-9};  // for each that starts
constexpr Seconds per_new_link{3e-6};
constexpr Seconds per_link{0.2e-6};
constexpr Seconds per_pair_of_links{1.5e-9};   // it searches a flow's links for each one that it adds
constexpr Seconds per_neighbour{5e-9};         // and visits a link's flows whenever one comes
constexpr Seconds per_shared_crossing{60e-9};  // for each solution

struct OverBudget : std::exception {};

class EffortCounter : public Engine, Engine::Listener {
 public:
  EffortCounter(const std::vector<Rate>& capacities, Seconds budget)
      : engine_(make_fast_engine(capacities)), left_(budget), crossings_(capacities.size(), unused) {}

  Seconds now() const override { return engine_->now(); }

  void after(Seconds delay, Token token) override {
    spend(per_delay);
    engine_->after(delay, token);
  }

  void start(const Flow& flow, Token token) override {
    const auto links = static_cast<double>(flow.resources.size());
    spend(per_flow + per_flow_in_flight * static_cast<double>(flows_.size()) +
          (per_link + per_pair_of_links * links) * links);
    for (const ResourceId resource : flow.resources) {
      int& crossings = crossings_[resource];
      if (crossings == unused) spend(per_new_link);
      crossings = std::max(0, crossings) + 1;
      if (crossings == 1) continue;
      spend(per_neighbour * crossings);
      shared_crossings_ += crossings == 2 ? 2 : 1;
      has_changed_ = true;
    }
    flows_.emplace(token, std::vector(flow.resources.begin(), flow.resources.end()));
    engine_->start(flow, token);
  }

  void run(Engine::Listener& listener) override {
    listener_ = &listener;
    engine_->run(*this);
  }

 private:
  static constexpr int unused = -1;

  void ended(Token token) override {
    if (const auto flow = flows_.extract(token))
      for (const ResourceId resource : flow.mapped())
        if (const int left = --crossings_[resource]; left > 0) {
          shared_crossings_ -= left == 1 ? 2 : 1;
          has_changed_ = true;
        }
    listener_->ended(token);
  }

  void settle() override {
    listener_->settle();
    if (std::exchange(has_changed_, false)) spend(per_shared_crossing * shared_crossings_);
  }

  void spend(Seconds time) {
    left_ = left_ - time;
    if (left_ < Seconds()) throw OverBudget();
  }

  std::unique_ptr<Engine> engine_;
  Engine::Listener* listener_ = nullptr;
  Seconds left_;
  std::unordered_multimap<Token, std::vector<ResourceId>> flows_;
  std::vector<int> crossings_;   ///< by resource
  double shared_crossings_ = 0;  ///< of the resources that have several
  bool has_changed_ = false;     ///< any of those, since the last solution
};

}  // namespace

bool simgrid_fits(Seconds budget, const Schedule& schedule, const Platform& platform, const Costs& costs,
                  const Conditions& conditions) {
  if (per_replay + per_operation * static_cast<double>(schedule.operations.size()) > budget) return false;
  try {
    EffortCounter counter(platform.capacities(), budget - per_replay);
    execute(schedule, platform, costs, conditions, counter);
    return true;
  } catch (const OverBudget&) {
    return false;
  }
}

}  // namespace collsim
