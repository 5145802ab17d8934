/// The public API, as docs/install.md describes it: define an algorithm, check it and time it; tune, compare
/// and calibrate.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "algorithms/algorithm.hpp"
#include "calibration/comparison.hpp"
#include "calibration/fit.hpp"
#include "core/json.hpp"
#include "libraries/library.hpp"
#include "report/comparison.hpp"
#include "report/fit_summary.hpp"
#include "report/tuning.hpp"
#include "run/result_json.hpp"
#include "run/simulate.hpp"
#include "tuning/tune.hpp"

namespace collsim {

/// Lets scenarios name the algorithm. Throws InputError if it lacks a name or a way to build its schedule, or if its
/// collective already has one of that name.
void add_algorithm(Algorithm algorithm);

/// The points of a scenario, given as the arguments of `collsim run`, each ready for simulate(). Throws InputError.
std::vector<Request> read_requests(const std::vector<std::string>& arguments);

/// Checks and times a scenario, given as the arguments of `collsim run`: a file or a built-in name, and any KEY=VALUE.
/// Returns the array of results that `run --detail --format json` prints; a point that does not apply has `skipped`.
/// Throws CheckError if a schedule is wrong, InputError if the input is unusable or no point applies.
Json simulate(const std::vector<std::string>& arguments);
Json simulate(std::initializer_list<std::string> arguments);

}  // namespace collsim
