#pragma once

#include <array>

#include "platform/platform.hpp"
#include "sweep/requests.hpp"

namespace collsim {

class RuleFormat;

/// What is tried for a segment size that the scenario leaves open.
inline constexpr std::array trial_segments{0_B, 16_KiB, 128_KiB, 1_MiB, 8_MiB};

struct JobShape {
  int nodes = 0;
  int ranks = 0;

  friend auto operator<=>(JobShape, JobShape) = default;
};

/// Throws InputError if the job does not fit its platform.
JobShape job_shape(const Request& point);

/// The candidates for one collective on one job, over a range of sizes. It gives one table of thresholds.
struct Contest {
  std::vector<Request> candidates;
  Request standard;  ///< the library's selector; its algorithm is null if the library has none for the collective
  Swept swept;       ///< without what tells the candidates apart
  JobShape job;
  Bytes smallest;
  Bytes largest;
  bool tries_all = false;  ///< the candidates are the library's, and not a list of the user's
  /// Set if the table is for a rule file. A winner then gives way above this size, and wherever the library's own
  /// choice is faster.
  std::optional<Bytes> largest_rule;
  std::vector<Request> asked;  ///< the candidates before a rule format had its say
  std::vector<std::string> warnings;
};

/// Whether that parameter of an algorithm is fixed by the caller, and so is nothing to tune.
bool is_callers_choice(const std::string& parameter);

/// The same call, left to the library.
Request selector_for(Request point);

/// Reads a scenario whose `size` is the range to cover, and whose `algorithm` or `schedule` names the candidates. With
/// `format`, they are limited to what its rules can safely name. Throws InputError.
std::vector<Contest> read_contests(const ScenarioSource& source, const RuleFormat* format = nullptr);

}  // namespace collsim
