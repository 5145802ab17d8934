#pragma once

#include "workloads/result.hpp"

namespace collsim {

struct Prepared;
struct Work;

struct RunOptions {
  bool check = true;
  bool replay = true;
  bool detail = false;
  bool report = false;     ///< one will be drawn, which takes more memory; it changes no result
  bool time_only = false;  ///< for searches: leaves out the figures that follow from the time
  bool keep = false;       ///< gives the result its `run`
  /// For explanations and pictures: keeps the run of one iteration, with its loops written out and every operation
  /// timed.
  bool trace = false;
  /// A platform or work from an earlier run, to take in place of the request's own; either may be null.
  const Prepared* reuse = nullptr;
};

/// The one way from a request to its time: platform, schedule, check, replay, figures. It does not throw: a request
/// that does not finish gives a result with another status, and the cause.
Result simulate(const Request& request, const RunOptions& options = {});

/// Its first two stages alone. Throws InputError, NotApplicable or CheckError.
Prepared prepare(const Request& request);

/// Its third: throws CheckError if the work is wrong. False if no more could be proved than that nothing deadlocks.
bool prove(const Work& work);

/// The result of a request that something outside simulate() ended.
Result failed_result(const Request& request, const std::string& cause);

}  // namespace collsim
