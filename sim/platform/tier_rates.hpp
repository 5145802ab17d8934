#pragma once

#include "platform/platform.hpp"

namespace collsim {

/// The usable rates of one kind of link.
struct TierRate {
  int tier = 0;
  LinkKind kind = LinkKind::plain;
  Rate slowest = unlimited;
  Rate fastest;
  /// What its busiest link leaves for each rank, when all send at once to the other half of the job, or to all others
  /// in their node. Unlimited if neither crosses it.
  Rate per_rank = unlimited;
  ResourceId busiest = no_link;
};

/// Innermost first.
std::vector<TierRate> tier_rates(const Platform& platform);

}  // namespace collsim
