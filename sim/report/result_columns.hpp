#pragma once

#include "report/text_table.hpp"
#include "workloads/result.hpp"

namespace collsim {

/// The fields of results that a table shows, by their role in it.
struct ResultColumns {
  std::vector<std::string> constants;  ///< what all rows share: "ranks 8"
  std::vector<Column> job;             ///< what was asked
  std::vector<Column> method;          ///< the library, the algorithm, its settings, and how it was timed
  std::vector<Column> measures;        ///< the time is first
  std::vector<Column> spare_settings;  ///< that were not swept; those that fewest rows have are last
};

/// There must be at least one result.
ResultColumns result_columns(const std::vector<Result>& results);

/// A column for each kind of imbalance that is not 1.00 throughout. A row without figures is null.
std::vector<Column> imbalance_columns(const std::vector<const Imbalance*>& rows);

}  // namespace collsim
