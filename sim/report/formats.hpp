#pragma once

#include <array>
#include <string>

#include "core/json.hpp"
#include "workloads/result.hpp"

namespace collsim {

enum class Format { table, json, csv };
constexpr auto names_of(Format /*tag*/) { return std::array{"table", "json", "csv"}; }

/// As the text of a whole file.
std::string render(const std::vector<Result>& results, Format format);
/// The same for an array of objects of any kind, which has no table.
std::string render(const Json& rows, Format format);

}  // namespace collsim
