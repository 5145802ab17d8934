#pragma once

#include "calibration/measurement.hpp"
#include "calibration/parameters.hpp"
#include "run/call_kind.hpp"
#include "run/observation.hpp"
#include "workloads/workload.hpp"

namespace collsim {

/// A rough count of what a replay costs, in units of about half a microsecond. It is the same on every computer.
int64_t replay_work(const Schedule& schedule, int iterations);

/// Fewer iterations, as far as that brings a replay within that much work and barely changes the time of a call.
int fewer_iterations(const Schedule& schedule, int iterations, int64_t work);

/// The request's time on the fast engine, with a schedule that is built already. Above 0, so that it has a logarithm.
Seconds quick_time(Request request, const Prepared& prepared, int iterations);

/// Some rows, to be replayed with some values changed.
struct Trial {
  KeyValues values;
  std::vector<size_t> rows;
  bool is_shortened = false;  ///< whether rows with a stride may run fewer iterations
};

/// Measured rows whose schedules are built once, to be replayed on many variants of their platform.
class Trials {
 public:
  struct Row {
    const Measurement* measured;
    CallKind kind;
    size_t job = 0;     ///< rows of one job share a platform and a placement
    size_t family = 0;  ///< rows of one family share a job, an algorithm and its protocols
    int iterations = 1;
    std::shared_ptr<const Work> work;
    size_t stride = 1;  ///< its job is so costly that one row in this many is all that a search can afford
  };

  /// Rows that their algorithm cannot run are counted in `left_out`. Throws InputError.
  Trials(const std::vector<Measurement>& measurements, std::map<std::string, int>& left_out, int jobs);

  const std::vector<Row>& rows() const { return rows_; }
  std::vector<size_t> every_row() const;
  std::vector<CallKind> kinds() const;

  /// For each trial, the times of its rows. A key that a row's own overrides state keeps that value.
  std::vector<std::vector<Seconds>> run(const std::vector<Trial>& trials) const;

 private:
  Platform platform_for(const Row& row, KeyValues values) const;

  std::vector<Row> rows_;
  int jobs_;
};

}  // namespace collsim
