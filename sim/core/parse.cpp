#include "core/parse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

#include "core/names.hpp"

namespace collsim {
namespace {

using Units = std::map<std::string, double>;

constexpr double kibi = 1024;
constexpr double largest_exact_integer = 0x1p53;

struct Measure {
  double number = 0;
  std::string unit;
};

Measure split_measure(const Value& value, const std::string& expected) {
  if (!value.is_scalar()) value.fail_expecting(expected);
  const std::string& text = value.text;
  if (text.find(',') != std::string::npos)
    value.fail(fmt::format("the comma in '{}' is ambiguous; write 1024 or 1.5, and a list as [1, 2]", text));
  // In a list, YAML reads 1,024 as 1 and 024.
  if (text.size() > 1 && text[0] == '0' && std::isdigit(static_cast<unsigned char>(text[1])))
    value.fail(fmt::format("'{}' starts with a zero; write numbers without leading zeros or commas", text));
  Measure measure;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, measure.number);
  if (error != std::errc() || !std::isfinite(measure.number)) value.fail_expecting(expected);
  measure.unit.assign(rest, end);
  for (const std::string_view space : {" ", "\u00a0", "\u202f"})
    if (measure.unit.starts_with(space)) measure.unit.erase(0, space.size());
  return measure;
}

// The case of a unit in `exact` tells bits from bytes; one in `any_case` means the same in every case.
double parse_measure(const Value& value, const std::string& expected, const Units& exact, const Units& any_case) {
  const Measure measure = split_measure(value, expected);
  if (measure.number < 0) value.fail_expecting(expected + ", not below zero");
  if (exact.contains(measure.unit)) return measure.number * exact.at(measure.unit);
  if (any_case.contains(lower_case(measure.unit))) return measure.number * any_case.at(lower_case(measure.unit));
  for (const auto& unit : exact)
    if (lower_case(unit.first) == lower_case(measure.unit))
      value.fail(fmt::format("the unit of '{}' is ambiguous; write {}", value.text, expected));
  value.fail_expecting(expected);
}

int64_t whole(const Value& value, double number, const std::string& expected) {
  if (std::abs(number) >= largest_exact_integer) value.fail(fmt::format("'{}' is too large", value.text));
  if (std::abs(number - std::round(number)) > 1e-15 * std::abs(number)) value.fail_expecting(expected);
  return std::llround(number);
}

double above_zero(const Value& value, double rate) {
  if (rate < 1 || rate > 1e30) value.fail_expecting("a rate above zero, from 1 to 1e30 a second");
  return rate;
}

const Units& binary_suffixes() {
  static const Units units{
      {"", 1}, {"k", kibi}, {"m", kibi * kibi}, {"g", std::pow(kibi, 3)}, {"t", std::pow(kibi, 4)}};
  return units;
}

}  // namespace

std::string parse_text(const Value& value) {
  if (!value.is_scalar()) value.fail_expecting("one value");
  return value.text;
}

bool parse_flag(const Value& value) {
  const std::string word = lower_case(parse_text(value));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  value.fail_expecting("true or false");
}

double parse_number(const Value& value) {
  const Measure measure = split_measure(value, "a number");
  if (!measure.unit.empty()) value.fail_expecting("a number");
  return measure.number;
}

int64_t parse_integer(const Value& value) {
  const std::string expected = "a whole number";
  const Measure measure = split_measure(value, expected);
  const auto suffix = binary_suffixes().find(lower_case(measure.unit));
  if (suffix == binary_suffixes().end()) value.fail_expecting(expected);
  return whole(value, measure.number * suffix->second, expected);
}

Bytes parse_size(const Value& value) {
  static const Units exact{{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}};
  static const Units any_case = [] {
    Units units{{"byte", 1}, {"bytes", 1}};
    for (const auto& [prefix, scale] : binary_suffixes()) {
      units[prefix] = scale;
      if (!prefix.empty()) units[prefix + "ib"] = scale;
    }
    return units;
  }();
  const double bytes = parse_measure(value, "a size such as 512B, 64KiB (binary) or 64kB (decimal)", exact, any_case);
  return Bytes(whole(value, bytes, "a whole number of bytes"));
}

Seconds parse_time(const Value& value) {
  static const Units units{{"ps", 1e-12},     {"ns", 1e-9}, {"us", 1e-6}, {"\u00b5s", 1e-6},
                           {"\u03bcs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const double seconds = parse_measure(value, "a time with its unit, such as 2us or 1.5ms", {}, units);
  if (seconds > 1e6) value.fail_expecting("a time of at most 1e6 s");
  return Seconds(seconds);
}

Rate parse_rate(const Value& value) {
  if (value.is_scalar() && same_name(value.text, "unlimited")) return unlimited;
  Units exact;
  Units any_case;
  for (const auto& [prefix, scale] : Units{{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}}) {
    exact[prefix + "B/s"] = exact[prefix + "Bps"] = scale;
    exact[prefix + "b/s"] = exact[prefix + "bps"] = any_case[lower_case(prefix) + "bit/s"] = scale / 8;
  }
  for (const auto& [prefix, scale] : binary_suffixes())
    if (!prefix.empty()) any_case[prefix + "ib/s"] = scale;
  const std::string expected = "a rate with its unit, such as 25GB/s (bytes) or 200Gb/s (bits)";
  return Rate(above_zero(value, parse_measure(value, expected, exact, any_case)));
}

FlopRate parse_flop_rate(const Value& value) {
  Units units;
  for (const auto& [prefix, scale] : Units{{"", 1}, {"m", 1e6}, {"g", 1e9}, {"t", 1e12}, {"p", 1e15}})
    units[prefix + "flop/s"] = units[prefix + "flops"] = scale;
  return FlopRate(above_zero(value, parse_measure(value, "a rate with its unit, such as 312TFLOP/s", {}, units)));
}

size_t parse_choice(const Value& value, const std::vector<std::string>& names, const std::string& what) {
  if (!value.is_scalar()) value.fail_expecting("one of " + join(names, ", "));
  for (size_t i = 0; i < names.size(); ++i)
    if (same_name(names[i], value.text)) return i;
  value.fail(fmt::format("unknown {} '{}'; {}", what, value.text, suggestion(value.text, names)));
}

}  // namespace collsim
