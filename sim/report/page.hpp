#pragma once

#include "core/json.hpp"
#include "diagnosis/diagnosis.hpp"
#include "sweep/requests.hpp"
#include "workloads/result.hpp"

namespace collsim {

/// One self-contained HTML page about the points of a scenario and their results. It replays some of the points
/// again, to draw them in detail.
std::string run_report(const std::vector<Request>& points, const std::vector<Result>& results);

/// The same about the array of tables that `tune` gives.
std::string tuning_report(const Json& tables);

/// The same about what compare() gives, with its warnings.
std::string comparison_report(const Json& comparison, const std::vector<std::string>& remarks);

/// The same about what diagnose() gives.
std::string diagnosis_report(const Diagnosis& diagnosis);

}  // namespace collsim
