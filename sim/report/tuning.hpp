#pragma once

#include "report/formats.hpp"

namespace collsim {

/// The algorithm of one of a table's curves, with those of its settings that tell it from its rivals.
std::string curve_name(const Json& curve, const Json& table);
/// The name of the curve that wins one of a table's ranges.
std::string winner_in_table(const Json& range, const Json& table);

/// An array of tuning tables, as the text of a whole file. A table and CSV have a row for each range.
std::string render_tuning(const Json& tables, Format format);

}  // namespace collsim
