#pragma once

#include <map>
#include <optional>
#include <vector>

#include "schedule/schedule.hpp"

namespace collsim {

/// The payload of one call, by rank.
struct Load {
  std::vector<Bytes> sent;
  std::vector<Bytes> received;
  std::vector<Bytes> reduced;
  int64_t messages = 0;
  Bytes total_sent;
};

/// Of one phase, or of the whole schedule.
Load count_load(const Schedule& schedule, std::optional<int> phase = std::nullopt);

struct PairTraffic {
  int64_t messages = 0;
  Bytes bytes;

  friend bool operator==(const PairTraffic&, const PairTraffic&) = default;
};

/// By sender and receiver.
using Traffic = std::map<std::pair<Rank, Rank>, PairTraffic>;

Traffic count_traffic(const Schedule& schedule);

/// Maximum over mean; 1 if all are zero.
template <class Amount>
double imbalance(const std::vector<Amount>& amounts) {
  double largest = 0;
  double total = 0;
  for (const Amount amount : amounts) {
    largest = std::max(largest, static_cast<double>(amount.value()));
    total += static_cast<double>(amount.value());
  }
  return total == 0 ? 1 : std::max(1.0, largest * static_cast<double>(amounts.size()) / total);
}

}  // namespace collsim
