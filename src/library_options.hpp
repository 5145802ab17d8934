#pragma once

#include "libraries/rules.hpp"

namespace collsim::cli {

/// With the release that `--release` gives, if any, and the path of our tuner plugin. Throws InputError.
ExportOptions library_options(const std::string& release);

}  // namespace collsim::cli
