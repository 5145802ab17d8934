#pragma once

#include "calibration/measurement.hpp"
#include "sweep/runner.hpp"

namespace collsim {

/// A row that takes this many times the model's time is pointed out.
constexpr double slow_factor = 2;

struct ComparedRow {
  Measurement measured;
  Result predicted;  ///< without a time if it failed
  /// What tells its series from the others of the same log, collective, algorithm, type and job; empty if there are
  /// none.
  std::string variant;

  /// Predicted / measured - 1.
  std::optional<double> deviation() const;
  bool is_slow() const;
};

/// Over some rows that have a prediction.
struct ErrorSummary {
  double median = 0;  ///< of the absolute deviations
  double p90 = 0;
  double bias = 0;  ///< the median deviation
  int rows = 0;
  int slow_rows = 0;
};

/// Predicted beside measured; docs/measurements.md defines the fields.
struct Comparison {
  struct SizeBand {
    Bytes from;
    std::optional<Bytes> to;  ///< included; none for the last band
    ErrorSummary errors;
  };
  struct LogErrors {
    std::string file;
    ErrorSummary errors;
  };

  ErrorSummary errors;
  std::vector<SizeBand> by_size;
  std::vector<LogErrors> by_log;
  std::vector<ComparedRow> rows;        ///< in the order read
  std::map<std::string, int> left_out;  ///< how many rows, for each reason
  std::vector<std::string> warnings;
};

/// Throws InputError if the rows name no platform, or none can be simulated. Of the options, only `jobs` and `progress`
/// count.
Comparison compare(const Measurements& measurements, const SweepOptions& options = {});

/// The result of each row's point. Rows that repeat a point share one run, which is unchecked, and on the fast engine
/// unless the point names another.
std::vector<Result> predict(const std::vector<Measurement>& rows, const SweepOptions& options = {});

/// Unlike one whose algorithm does not apply.
inline bool has_failed(const Result& result) { return !result.is_done() && result.status != Status::skipped; }

/// The |ratio - 1| that this share of the ratios stays within.
double error_within(std::vector<double> ratios, double share);

}  // namespace collsim
