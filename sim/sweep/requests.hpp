#pragma once

#include "platform/platform.hpp"
#include "sweep/document.hpp"

namespace collsim {

/// A request for every point of a scenario, in order and without repeats. Throws InputError if any is unusable as
/// written.
std::vector<Request> requests_in(const ScenarioSource& source);

/// The same, for cases that have been read.
std::vector<Request> requests_of(const std::vector<SweepCase>& cases);

/// The platform of that name or path, changed and sized by KEY=VALUE arguments. Without a size, one that grows gets
/// its pods, of two nodes unless it says. Throws InputError.
Platform platform_from_arguments(const std::string& name, const std::vector<std::string>& assignments);

}  // namespace collsim
