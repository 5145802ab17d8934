#include "report/ranges.hpp"

#include <fmt/core.h>

#include <cmath>

namespace collsim {
namespace {

// Down, to the nearest or up, as `round` does it.
double to_digits(double figure, int digits, double (*round)(double)) {
  if (!(figure > 0)) return figure;
  const double unit = std::pow(10, std::floor(std::log10(figure)) + 1 - digits);
  return round(figure / unit) * unit;
}

int digits_of(const Result& result) { return result.time_high.value() < result.time_low.value() * 1.25 ? 3 : 2; }

}  // namespace

double rounded_by_range(double figure, const Result& result) {
  return result.time_low && result.time_high ? to_digits(figure, digits_of(result), std::round) : figure;
}

Cell time_cell(const Result& result) {
  return result.time ? cell_of(Seconds(rounded_by_range(result.time->value(), result))) : Cell();
}

Cell range_cell(const Result& result) {
  if (!result.time || !result.time_low || !result.time_high) return {};
  const std::string low = to_string(Seconds(to_digits(result.time_low->value(), digits_of(result), std::floor)));
  const std::string high = to_string(Seconds(to_digits(result.time_high->value(), digits_of(result), std::ceil)));
  const bool shares_unit = low.substr(low.find(' ')) == high.substr(high.find(' '));
  return {fmt::format("{} to {}", shares_unit ? low.substr(0, low.find(' ')) : low, high), true};
}

}  // namespace collsim
