#include "sweep/ranges.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <optional>

namespace collsim {
namespace {

// Reads a kind of quantity, and writes it so that it reads back the same.
struct Scale {
  double (*read)(const Value&);
  std::string (*write)(double);
};

Scale scale_of(const std::string& key, const Value& from, const Value& to) {
  const auto is_bare = [](const Value& value) {
    return !value.text.empty() && std::isdigit(static_cast<unsigned char>(value.text.back()));
  };
  const std::string text = lower_case((is_bare(to) ? from : to).text);
  if (text.find("flop") != text.npos)
    return {[](const Value& v) { return parse_flop_rate(v).value(); },
            [](double x) { return fmt::format("{:.12g}TFLOP/s", x / 1e12); }};
  if (text.ends_with("/s") || text.ends_with("bps"))
    return {[](const Value& v) { return as::rate().parse(v).value(); },
            [](double x) { return fmt::format("{:.12g}GB/s", x / 1e9); }};
  if (text.ends_with("s") && !text.ends_with("bytes"))
    return {[](const Value& v) { return parse_time(v).value(); },
            [](double x) { return fmt::format("{:.12g}us", x * 1e6); }};
  if (text.ends_with("b") || text.ends_with("bytes") || same_name(key, "size"))
    return {[](const Value& v) { return static_cast<double>(parse_size(v).value()); },
            [](double x) { return exact_text(Bytes(std::llround(x))); }};
  if (is_bare(from) && is_bare(to)) return {parse_number, [](double x) { return fmt::format("{:.15g}", x); }};
  return {[](const Value& v) { return static_cast<double>(parse_integer(v)); },
          [](double x) { return std::to_string(std::llround(x)); }};
}

struct RangeKeys {
  std::optional<Value> from;
  std::optional<Value> to;
  std::optional<Value> step;
  std::optional<double> factor;

  void declare(Keys& keys) {
    keys.add("from", from, as::unread(), "The first value");
    keys.add("to", to, as::unread(), "No value is larger");
    keys.add("step", step, as::unread(), "Added each time");
    keys.add("factor", factor, as::number(0, 1e18), "Multiplied by each time");
  }
};

}  // namespace

std::vector<Field> range_fields() { return fields_of<RangeKeys>(); }

bool is_range(const Value& value) { return value.find("from") || value.find("to"); }

std::vector<Value> range_values(const Value& range) {
  const auto [from, to, step, factor] = read_record<RangeKeys>(range);
  if (!from || !to || step.has_value() == factor.has_value())
    range.fail("a range needs 'from', 'to', and one of 'factor' and 'step'");

  const Scale scale = scale_of(range.key, *from, *to);
  const double first = scale.read(*from);
  const double last = scale.read(*to);
  const double stride = step ? scale.read(*step) : 0;
  if (first > last) range.fail("the range is empty: 'from' is above 'to'");
  if (step ? stride <= 0 : *factor <= 1 || first <= 0)
    range.fail("the range never ends: it needs a step above 0, or a factor above 1 and a start above 0");
  const double steps = step ? (last - first) / stride : std::log(last / first) / std::log(*factor);
  if (steps >= max_sweep_points) range.fail(fmt::format("the range has more than {} values", max_sweep_points));

  std::vector<Value> values;
  for (int i = 0; i <= steps + 1e-9; ++i) {
    std::string text = scale.write(step ? first + i * stride : first * std::pow(*factor, i));
    if (values.empty() || values.back().text != text) values.push_back(Value::scalar(std::move(text), range.where));
  }
  return values;
}

}  // namespace collsim
