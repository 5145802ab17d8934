#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>

namespace collsim {

/// A number that mixes only with its own kind.
template <class Number, class Unit>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(Number value) : value_(value) {}
  constexpr Number value() const { return value_; }

  friend constexpr auto operator<=>(Quantity, Quantity) = default;
  // Through <=>, a comparison of doubles would take three branches, and so would every std::max.
  friend constexpr bool operator<(Quantity a, Quantity b) { return a.value_ < b.value_; }
  friend constexpr bool operator>(Quantity a, Quantity b) { return a.value_ > b.value_; }
  friend constexpr bool operator<=(Quantity a, Quantity b) { return a.value_ <= b.value_; }
  friend constexpr bool operator>=(Quantity a, Quantity b) { return a.value_ >= b.value_; }
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.value_ + b.value_); }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.value_ - b.value_); }
  friend constexpr Quantity operator*(Quantity a, Number factor) { return Quantity(a.value_ * factor); }
  friend constexpr Quantity operator*(Number factor, Quantity a) { return a * factor; }
  friend constexpr Quantity operator/(Quantity a, Number divisor) { return Quantity(a.value_ / divisor); }
  friend constexpr Number operator/(Quantity a, Quantity b) { return a.value_ / b.value_; }

 private:
  Number value_{};
};

using Bytes = Quantity<int64_t, struct ByteUnit>;
using Seconds = Quantity<double, struct SecondUnit>;
using Rate = Quantity<double, struct BytePerSecondUnit>;
using Flops = Quantity<double, struct FlopUnit>;
using FlopRate = Quantity<double, struct FlopPerSecondUnit>;

/// The rate of something that costs no time.
constexpr Rate unlimited{std::numeric_limits<double>::infinity()};

constexpr Seconds operator/(Bytes size, Rate rate) { return Seconds(static_cast<double>(size.value()) / rate.value()); }
constexpr Rate operator/(Bytes size, Seconds time) { return Rate(static_cast<double>(size.value()) / time.value()); }
constexpr Seconds operator/(Flops work, FlopRate rate) { return Seconds(work.value() / rate.value()); }

constexpr Bytes operator""_B(unsigned long long n) { return Bytes(static_cast<int64_t>(n)); }
constexpr Bytes operator""_KiB(unsigned long long n) { return Bytes(static_cast<int64_t>(n << 10)); }
constexpr Bytes operator""_MiB(unsigned long long n) { return Bytes(static_cast<int64_t>(n << 20)); }
constexpr Bytes operator""_GiB(unsigned long long n) { return Bytes(static_cast<int64_t>(n << 30)); }
constexpr Seconds microseconds(double n) { return Seconds(n * 1e-6); }
constexpr Rate gigabytes_per_second(double n) { return Rate(n * 1e9); }

/// For people: rounded, in the unit that suits the magnitude.
std::string to_string(Bytes size);
std::string to_string(Seconds time);
std::string to_string(Rate rate);
std::string to_string(FlopRate rate);

/// For files: in the largest unit that loses nothing, as "1536KiB".
std::string exact_text(Bytes size);

}  // namespace collsim
