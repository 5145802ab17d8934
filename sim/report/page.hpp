#pragma once

#include "core/json.hpp"
#include "diagnosis/diagnosis.hpp"
#include "sweep/requests.hpp"
#include "workloads/result.hpp"

namespace collsim {

/// One self-contained HTML page about the points of a scenario and their results. It replays some of the points
/// again, to draw them in detail. With `over_seeds`, its table is the summary over the seeds.
std::string run_report(const std::vector<Request>& points, std::vector<Result> results, bool over_seeds = false);

/// The same about the array of tables that `tune` gives.
std::string tuning_report(const Json& tables, const std::vector<std::string>& warnings = {});

/// The same about what compare() gives. `findings` are sentences about rule files.
std::string comparison_report(const Json& comparison, const std::vector<std::string>& warnings,
                              const std::vector<std::string>& findings = {});

/// The same about what diagnose() gives.
std::string diagnosis_report(const Diagnosis& diagnosis);

}  // namespace collsim
