#pragma once

#include "calibration/comparison.hpp"
#include "report/formats.hpp"

namespace collsim {

/// As docs/measurements.md gives it.
Json to_json(const Comparison& comparison);

/// As the text of a whole file.
std::string render_comparison(const Comparison& compared, Format format);
/// What a terminal shows of a comparison's JSON.
std::string comparison_text(const Json& comparison);
/// The same for the HTML page.
Json comparison_page_data(const Json& comparison);

/// What the points of one curve have in common: the file, the collective, the job, what was forced and the variant.
std::string series_of(const Json& point);

/// The summaries under their names: of all rows, of each size band, and of each log if there are several.
std::vector<std::pair<std::string, const Json*>> parts_of(const Json& comparison);

}  // namespace collsim
