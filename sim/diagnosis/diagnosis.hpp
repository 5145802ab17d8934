#pragma once

#include "calibration/measurement.hpp"
#include "sweep/runner.hpp"

// What `diagnose` finds; docs/diagnose.md defines the fields.
namespace collsim {

enum class PartKind { host, leaf, link };
constexpr auto names_of(PartKind /*tag*/) { return std::array{"host", "switch", "link"}; }

struct Suspect {
  PartKind kind = PartKind::host;
  std::string name;
  std::optional<double> slowdown;  ///< of its runs, against their peers; none if they all failed
  int runs = 0;
};

/// A usual fault, simulated on a slow run. The slowdowns are at the largest sizes, and then at the smallest.
struct TriedCause {
  std::string file;
  std::string name;
  std::string advice;
  double measured_slowdown = 1;
  double slowdown = 1;
  std::optional<double> measured_small_slowdown;
  std::optional<double> small_slowdown;
  bool fits_large_sizes = false;
  bool fits = false;
  bool has_free_rate = false;  ///< which was chosen to fit, so that a close fit says little
};

/// One run of a benchmark, beside what was expected of it.
struct RunHealth {
  struct Point {
    Bytes size;
    Seconds measured;
    std::optional<Seconds> expected;
  };

  Location where;
  Collective collective = Collective::allreduce;
  std::string algorithm;
  int nodes = 0;
  int ranks = 0;
  std::vector<std::string> hosts;
  std::vector<Point> points;
  Bytes size;  ///< the large size that the bandwidths are for
  Rate measured_busbw;
  std::optional<Rate> expected_busbw;
  bool is_against_peers = false;  ///< or else against the model
  bool is_slow = false;

  double slowdown() const { return expected_busbw.value_or(measured_busbw) / measured_busbw; }
};

struct Diagnosis {
  bool healthy = true;
  std::string verdict;
  std::vector<Suspect> suspects;  ///< the likeliest first, like the findings
  std::vector<std::string> findings;
  std::vector<TriedCause> causes;
  std::vector<RunHealth> runs;  ///< the slow ones first, and then by their slowdown
  std::vector<std::string> warnings;
};

/// Throws InputError if there is neither a platform nor a peer to hold any run against. Of the options, only `jobs` and
/// `progress` count.
Diagnosis diagnose(const Measurements& logs, const SweepOptions& options = {});

}  // namespace collsim
