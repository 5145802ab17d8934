#pragma once

#include <array>
#include <vector>

#include "run/observation.hpp"

namespace collsim {

/// What time is spent on (docs/explain.md).
enum class Term { latency, overhead, transfer, contention, reduction, waiting, copying, computation };
constexpr auto names_of(Term /*tag*/) {
  return std::array{"latency", "overhead", "transfer", "contention", "reduction", "waiting", "copying", "computation"};
}

/// The term of the work that an operation does on its target.
Term work_term(const Operation& op);

/// A part of the critical path.
struct PathSegment {
  Term term = Term::latency;
  Seconds begin;
  Seconds end;
  Rank rank = 0;             ///< a message is its sender's until it has arrived
  std::optional<OpId> op;    ///< none before a call is entered
  std::optional<int> phase;  ///< none before the first call is entered

  Seconds length() const { return end - begin; }
};

/// The chain of waits that ends when the last rank leaves the call, or the root if only the root is timed. It runs
/// from time 0, without gaps. The replay must be of one iteration without loops, with its operations timed.
std::vector<PathSegment> critical_path(const Observation& seen);

}  // namespace collsim
