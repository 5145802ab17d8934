#pragma once

#include "report/formats.hpp"

namespace collsim {

/// An array of tuning tables, as the text of a whole file. A table and CSV have a row for each range.
std::string render_tuning(const Json& tables, Format format);

}  // namespace collsim
