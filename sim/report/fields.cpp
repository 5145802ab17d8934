#include "report/fields.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace collsim {

Cell cell_of(const std::string& text) { return {text}; }

Cell cell_of(const Setting& setting) {
  return std::visit([](const auto& value) { return cell_of(value); }, setting);
}

Cell cell_of(Seconds time) { return {to_string(time), true}; }

Cell cell_of(Bytes size) { return {to_string(size), true}; }

Cell cell_of(Rate rate) { return cell_of(rate / gigabytes_per_second(1)); }

Cell cell_of(double number) {
  return {number > 0 && number < 0.1 ? fmt::format("{:.2g}", number) : fmt::format("{:.2f}", number), true};
}

Cell cell_of(bool flag) { return {flag ? "yes" : "no"}; }

std::string readable(const std::string& field, const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value;
  if (value.is_boolean()) return cell_of(value.get<bool>()).text;
  if (field.ends_with("_s")) return to_string(Seconds(value.get<double>()));
  if (field.find("bytes") != field.npos) return to_string(Bytes(value.get<int64_t>()));
  return value.is_number_float() ? cell_of(value.get<double>()).text : value.dump();
}

}  // namespace collsim
