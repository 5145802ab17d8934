#include <algorithm>
#include <functional>

#include "calibration/measurement.hpp"
#include "libraries/logs/lines.hpp"

namespace collsim {
namespace {

bool any_matches(const Value& wanted, const std::function<bool(const Value&)>& matches) {
  if (!wanted.is_list()) return matches(wanted);
  return std::ranges::count_if(wanted.items, matches) > 0;
}

bool is_within(int64_t number, const Value& wanted, const Type<int64_t>& type) {
  return any_matches(wanted, [&](const Value& value) {
    if (!value.is_map()) return type.parse(value) == number;
    int64_t from = number, to = number;
    Keys keys;
    keys.add("from", from, type, "The least");
    keys.add("to", to, type, "The most");
    keys.read(value);
    return from <= number && number <= to;
  });
}

template <class T>
bool is_among(T actual, const Value& wanted, const Type<T>& type) {
  return any_matches(wanted, [&](const Value& value) { return type.parse(value) == actual; });
}

bool has_name(const std::string& actual, const Value& wanted) {
  return any_matches(wanted, [&](const Value& value) { return same_name(parse_text(value), actual); });
}

bool has_algorithm(const Request& point, const Value& wanted) {
  if (!wanted.is_map())
    return has_name(point.algorithm, wanted) ||
           (point.named_algorithm() && point.named_algorithm()->select && has_name("default", wanted));
  return std::ranges::all_of(wanted.items, [&](const Value& item) {
    if (same_name(item.key, "name")) return has_algorithm(point, item);
    const Value* given = point.given("algorithm").find(item.key);
    return given && has_name(given->text, item);
  });
}

bool passes(const Measurement& row, const Value& wanted) {
  const Request& point = row.point;
  const Type<int64_t> bytes{"size", [](const Value& value) { return parse_size(value).value(); }};
  std::vector<std::string> keys{"size", "nodes", "ranks", "collective", "algorithm", "library", "dtype"};
  for (const auto& cell : row.cells)
    if (std::ranges::count(keys, cell.first) == 0) keys.push_back(cell.first);
  const std::string& key = keys[parse_choice(Value::scalar(wanted.key, wanted.key_where), keys, "key to pick by")];
  if (key == "size") return is_within(row.size.value(), wanted, bytes);
  if (key == "nodes") return is_within(point.job.nodes.value_or(0), wanted, as::count());
  if (key == "ranks") return is_within(point.job.ranks.value_or(0), wanted, as::count());
  if (key == "collective") return point.collective && is_among(*point.collective, wanted, as::collective());
  if (key == "algorithm") return has_algorithm(row.point, wanted);
  if (key == "library") return is_among(row.point.effective_library(), wanted, as::library());
  if (key == "dtype") return is_among(point.dtype, wanted, as::data_type());
  const std::string& cell = row.cells.at(key);
  if (const std::optional<int64_t> number = logs::integer_in(cell)) return is_within(*number, wanted, as::count());
  return has_name(cell, wanted);
}

}  // namespace

bool Measurement::matches(const Value& only) const {
  if (!only.is_map()) only.fail_expecting("a map, as in only.size.from=16KiB or only.collective=allreduce");
  return std::ranges::count_if(only.items, [&](const Value& wanted) { return !passes(*this, wanted); }) == 0;
}

}  // namespace collsim
