#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "table.hpp"

namespace collsim::validation {

/// Fits and predicts the cases of validation/steps/: those named as "steps/NAME", or all if there are no names.
std::vector<Figure> step_figures(const std::filesystem::path& source, const std::vector<std::string>& names,
                                 const std::filesystem::path& workshop, int jobs);

}  // namespace collsim::validation
