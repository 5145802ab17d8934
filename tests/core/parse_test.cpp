#include "core/parse.hpp"

#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

Value scalar(const std::string& text) { return Value::scalar(text, {"f.yaml", 3, 7}); }

}  // namespace

TEST_CASE("sizes are decimal with B, and binary with iB or a bare prefix") {
  for (const auto& [text, bytes] : std::map<std::string, int64_t>{{"512", 512},
                                                                  {"8B", 8},
                                                                  {"2kB", 2000},
                                                                  {"3 MB", 3'000'000},
                                                                  {"1.5KiB", 1536},
                                                                  {"4k", 4096},
                                                                  {"2M", 2'097'152},
                                                                  {"8gib", 8'589'934'592},
                                                                  {"1.1GB", 1'100'000'000}})
    CHECK(parse_size(scalar(text)).value() == bytes);
}

TEST_CASE("rates tell bits from bytes") {
  CHECK(parse_rate(scalar("400 GB/s")).value() == 400e9);
  for (const char* text : {"400 Gb/s", "400Gbps", "400 gbit/s"}) CHECK(parse_rate(scalar(text)).value() == 50e9);
  CHECK_CONTAINS(error_of([] { parse_rate(scalar("400gb/s")); }), "ambiguous");
}

TEST_CASE("times take every spelling of micro") {
  for (const char* text : {"1500ns", "1.5us", "1.5 \u00b5s", "1.5\u03bcs", "0.0015ms", "1.5e-6s"})
    CHECK(parse_time(scalar(text)).value() == close_to(1.5e-6));
}

TEST_CASE("what could be misread is refused, at its place") {
  for (const char* text : {"1,024", "024", "64KB", "-1", "1.5B", "nan", "inf", "1e30", "", "8 apples"})
    CHECK_CONTAINS(error_of([&] { parse_size(scalar(text)); }), "f.yaml:3:7: ");
  for (const char* text : {"25", "0GB/s", "-1GB/s"}) CHECK_THROWS_AS(parse_rate(scalar(text)), InputError);
  CHECK_THROWS_AS(parse_time(scalar("2")), InputError);
  CHECK_THROWS_AS(parse_integer(scalar("2.5")), InputError);
}

TEST_CASE("quantities print in the unit that suits them") {
  CHECK(to_string(1536_B) == "1.5 KiB");
  CHECK(to_string(8_GiB) == "8 GiB");
  CHECK(to_string(Seconds(1.23456e-4)) == "123.5 us");
  CHECK(to_string(Seconds(0.99999999e-3)) == "1 ms");
  CHECK(to_string(Rate(25e9)) == "25 GB/s");
}
