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

/// A result's or a phase's, in the order of the table.
constexpr std::array<std::pair<const char*, double Imbalance::*>, 5> imbalance_fields{
    {{"time", &Imbalance::time},
     {"sent", &Imbalance::sent},
     {"received", &Imbalance::received},
     {"reduced", &Imbalance::reduced},
     {"block", &Imbalance::block}}};

}  // namespace collsim
