#pragma once

#include "samples.hpp"

namespace collsim::validation {

/// An SVG with two panels for each collective: times against size, and predicted over measured.
std::string plot(const std::vector<Sample>& samples);

}  // namespace collsim::validation
