#include "core/units.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <initializer_list>

namespace collsim {
namespace {

// `units` ascend by `step`, and `value` is in the first of them.
std::string scaled(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= step * (1 - 5e-5) && unit + 1 != units.end(); ++unit) value /= step;
  return fmt::format("{:.{}g} {}", value, std::abs(value) < 9999 ? 4 : 12, *unit);
}

}  // namespace

std::string to_string(Bytes size) {
  return scaled(static_cast<double>(size.value()), 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
}

std::string to_string(Seconds time) {
  return time == Seconds() ? "0 s" : scaled(time.value() * 1e9, 1000, {"ns", "us", "ms", "s"});
}

std::string to_string(Rate rate) {
  return rate == unlimited ? "unlimited" : scaled(rate.value(), 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s"});
}

std::string to_string(FlopRate rate) { return scaled(rate.value() / 1e9, 1000, {"GFLOP/s", "TFLOP/s", "PFLOP/s"}); }

std::string exact_text(Bytes size) {
  static constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  int64_t amount = size.value();
  size_t unit = 0;
  for (; amount > 0 && amount % 1024 == 0 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return std::to_string(amount) + units[unit];
}

}  // namespace collsim
