#pragma once

#include <array>
#include <string>

#include "core/json.hpp"

namespace collsim {

enum class Format { table, json, csv };
constexpr auto names_of(Format /*tag*/) { return std::array{"table", "json", "csv"}; }

/// An array of results, as the text of a whole file.
std::string render(const Json& results, Format format);

}  // namespace collsim
