#pragma once

#include "sweep/document.hpp"

namespace collsim {

/// A request for every point of a scenario, in order and without repeats. Throws InputError if any is unusable as
/// written.
std::vector<Request> requests_in(const ScenarioSource& source);

/// The same, for cases that have been read.
std::vector<Request> requests_of(const std::vector<SweepCase>& cases);

}  // namespace collsim
