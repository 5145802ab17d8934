#pragma once

#include <string>
#include <vector>

#include "core/units.hpp"
#include "core/value.hpp"

// Each of these reads one scalar, or throws an InputError that points at it and says what to write.
namespace collsim {

std::string parse_text(const Value& value);
bool parse_flag(const Value& value);
double parse_number(const Value& value);
int64_t parse_integer(const Value& value);
Bytes parse_size(const Value& value);
Seconds parse_time(const Value& value);
Rate parse_rate(const Value& value);
FlopRate parse_flop_rate(const Value& value);
/// The position of `value` among `names`. `what` is the kind of name, for the error.
size_t parse_choice(const Value& value, const std::vector<std::string>& names, const std::string& what);

}  // namespace collsim
