#pragma once

#include "report/formats.hpp"

namespace collsim {

/// What compare() gave, as the text of a whole file.
std::string render_comparison(const Json& comparison, Format format);

/// What the points of one curve have in common: the file, the collective, the job, what was forced and the variant.
std::string series_of(const Json& point);

/// The summaries under their names: of all rows, of each size band, and of each log if there are several.
std::vector<std::pair<std::string, const Json*>> parts_of(const Json& comparison);

}  // namespace collsim
