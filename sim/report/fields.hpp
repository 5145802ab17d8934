#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"
#include "report/text_table.hpp"

namespace collsim {

/// The leaves of a JSON value, in order, each under its dotted path.
std::vector<std::pair<std::string, const Json*>> flattened(const Json& value);

/// A value for people, in the unit that its field's name implies: `time_s`, `size_bytes`.
std::string readable(const std::string& field, const Json& value);

/// A column for each leaf of the objects in an array, titled by its path.
std::vector<Column> readable_columns(const Json& objects);

/// `time_s` becomes "time", and `imbalance.sent` becomes "sent" under "imbalance".
Column retitled(Column column);

}  // namespace collsim
