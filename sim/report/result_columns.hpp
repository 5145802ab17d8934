#pragma once

#include "core/json.hpp"
#include "report/text_table.hpp"

namespace collsim {

/// The fields of results that a table shows, by their role in it.
struct ResultColumns {
  std::vector<std::string> constants;  ///< what all rows share: "ranks 8"
  std::vector<Column> cases;           ///< what was asked
  std::vector<Column> rivals;          ///< who answers
  std::vector<Column> measures;        ///< how well; the time is first
  std::vector<Column> spare_settings;  ///< that were not swept; those that fewest rows have are last
};

/// `results` is an array, and not empty.
ResultColumns result_columns(const Json& results);

}  // namespace collsim
