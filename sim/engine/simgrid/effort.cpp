#include "engine/simgrid/effort.hpp"

#include <utility>

namespace collsim {
namespace {

// Measured with SimGrid 3.32.
constexpr Seconds per_delay{0.2e-6};
constexpr Seconds per_flow{1e-6};
constexpr Seconds per_flow_in_flight{5e-9};  // for each that starts
constexpr Seconds per_new_link{3e-6};
constexpr Seconds per_link{0.2e-6};
constexpr Seconds per_pair_of_links{1.5e-9};   // it searches a flow's links for each one that it adds
constexpr Seconds per_neighbour{5e-9};         // and visits a link's flows whenever one comes
constexpr Seconds per_shared_crossing{60e-9};  // for each solution

}  // namespace

void SimGridEffort::after(Seconds delay, Token token) {
  spent_ += per_delay;
  engine_.after(delay, token);
}

void SimGridEffort::start(const Flow& flow, Token token) {
  engine_.start(flow, token);
  if (!is_within_budget()) return;
  const auto links = static_cast<double>(flow.resources.size());
  spent_ += per_flow + per_flow_in_flight * static_cast<double>(flows_.size()) +
            (per_link + per_pair_of_links * links) * links;
  for (const ResourceId resource : flow.resources) {
    int& crossings = crossings_[resource];
    if (crossings == unused) spent_ += per_new_link;
    crossings = std::max(0, crossings) + 1;
    if (crossings == 1) continue;
    spent_ += per_neighbour * crossings;
    shared_crossings_ += crossings == 2 ? 2 : 1;
    has_changed_ = true;
  }
  flows_.emplace(token, std::vector(flow.resources.begin(), flow.resources.end()));
}

void SimGridEffort::run(Engine::Listener& listener) {
  listener_ = &listener;
  engine_.run(*this);
}

void SimGridEffort::ended(Token token) {
  if (const auto flow = is_within_budget() ? flows_.find(token) : flows_.end(); flow != flows_.end()) {
    for (const ResourceId resource : flow->second)
      if (const int left = --crossings_[resource]; left > 0) {
        shared_crossings_ -= left == 1 ? 2 : 1;
        has_changed_ = true;
      }
    flows_.erase(flow);
  }
  listener_->ended(token);
}

void SimGridEffort::settle() {
  listener_->settle();
  if (std::exchange(has_changed_, false)) spent_ += per_shared_crossing * shared_crossings_;
}

}  // namespace collsim
