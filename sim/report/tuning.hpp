#pragma once

#include "report/formats.hpp"
#include "tuning/table.hpp"

namespace collsim {

/// An array of the tables as docs/tuning.md gives them, plus each table's `curves` and its
/// `default` curve, which `--format json` leaves out.
Json to_json(const std::vector<TuningTable>& tables);

/// The algorithm of one of a table's curves, with those of its settings that tell it from its rivals.
std::string curve_name(const Json& curve, const Json& table);
/// The name of the curve that wins one of a table's ranges.
std::string winner_in_table(const Json& range, const Json& table);

/// The first size of a range, for people: "> 32 KiB" for the size after a round one.
std::string threshold_text(Bytes from);
/// In whole percent.
std::string gain_text(double gain);

/// What a terminal shows of the array of tables.
std::string tuning_text(const Json& tables);
/// The same of one table, for the HTML page: its `ranges`, the `table` of them, and its `notes`.
Json tuning_page_data(const Json& table);

/// As the text of a whole file. A table and CSV have a row for each range.
std::string render_tuning(const std::vector<TuningTable>& tuned, Format format);

}  // namespace collsim
