#pragma once

#include <vector>

#include "core/json.hpp"
#include "report/text_table.hpp"
#include "workloads/request.hpp"

// What all kinds of report need to fill the page; page/types.js describes its data.
namespace collsim {

// With the page's own files and the terminal's text, these numbers of bytes keep a report under 5 MB.
constexpr int64_t row_budget = 1'500'000;
constexpr int64_t detail_budget = 3'000'000;

/// The HTML of a page. `data` is a Report but for its warnings and `output`, the text that the terminal shows.
std::string filled_page(Json data, const std::string& output, const std::vector<std::string>& warnings);

/// The bytes that a value adds to a page.
int64_t embedded_size(const Json& value);

/// `most` of the numbers below `count`, evenly spread and with both ends.
std::vector<size_t> spread(size_t count, size_t most);

/// Drops items evenly until the list fits, and then adds a note that calls them `what`.
Json thinned(const Json& items, int64_t budget, const std::string& what, Json& notes);

/// What a chart holds constant: all but the algorithm, the size and the number of ranks.
std::string chart_title(std::string subject, const Swept& swept, bool has_size);

/// The columns of a terminal's table, as a TextTable.
Json page_table(const std::string& title, const std::vector<Column>& columns);

}  // namespace collsim
