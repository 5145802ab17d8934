#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "report/cases.hpp"

namespace collsim {

/// For a job that is far from its lower bound: how near the library can come, and what would come nearer.
struct Advice {
  struct Trial {
    std::string algorithm;
    Seconds time;
  };

  Library library{};
  Seconds lower_bound;
  std::optional<Trial> best_of_library;
  std::optional<Trial> better;  ///< the fastest algorithm of no library, if it clearly beats that
  std::string text;
};

/// Simulates the other algorithms under the library of the job's fastest point. Nothing if that point is near the
/// bound, or if latency makes most of the bound, which is then loose.
std::optional<Advice> advice_on(const JobGroup& job, const std::vector<Request>& points,
                                const std::vector<Result>& results);

Json to_json(const Advice& advice);

}  // namespace collsim
