#pragma once

#include <string>

#include "core/json.hpp"

namespace collsim {

/// The array `cases` of `collsim explain`, for a terminal.
std::string explanation_text(const Json& cases);

}  // namespace collsim
