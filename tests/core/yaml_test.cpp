#include "core/yaml.hpp"

#include <fmt/core.h>

#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string fault_in(const std::string& text) {
  return error_of([&] { nest_dotted_keys(parse_yaml(text, {"f.yaml"})); });
}

}  // namespace

TEST_CASE("values know their line and column") {
  const Value value = parse_yaml("a: 1\nb:\n  c: [x, y]\n", {"f.yaml"});
  CHECK(to_string(value.find("b.c")->items[1].where) == "f.yaml:3:10");
}

TEST_CASE("a byte-order mark and CRLF change nothing") {
  CHECK(to_string(parse_yaml("\xef\xbb\xbf"
                             "a: 1\r\nb: [2, 3]\r\n",
                             {"f.yaml"})) == "{a: 1, b: [2, 3]}");
}

TEST_CASE("a repeated key is an error, however it is spelt") {
  CHECK(fault_in("a: 1\nb: 2\nA: 3\n") == "f.yaml:3:1: key 'A' is repeated; it is first on line 1");
  CHECK_CONTAINS(fault_in("a: {b: 1}\na.b: 2\n"), "f.yaml:2:1: key 'a.b' is repeated");
}

TEST_CASE("bad syntax and a second document name their line") {
  CHECK_CONTAINS(fault_in("a: 1\nb: [2\nc: 3\n"), "f.yaml:3:");
  CHECK_CONTAINS(fault_in("\n, a"), "f.yaml:2:1: not valid YAML: a stray character");
  CHECK_CONTAINS(fault_in("a: 1\n---\nb: 2\n"), "f.yaml:3:1: a second YAML document");
}

TEST_CASE("aliases cannot grow without bound") {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i)
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  CHECK_CONTAINS(fault_in(bomb), "more than 300000 values");
  CHECK_CONTAINS(fault_in("a: &a [*a]\n"), "within what it names");
  CHECK_CONTAINS(fault_in("a: " + std::string(40, '[') + std::string(40, ']')), "nested more than");
  CHECK(to_string(parse_yaml("a: &a {b: [1]}\nc: *a\n", {"f.yaml"})) == "{a: {b: [1]}, c: {b: [1]}}");
}

TEST_CASE("a syntax error names what an editor does not show") {
  CHECK_CONTAINS(fault_in("a: 1\nb:\u00a0{c: 2, d: 3}\n"), "no-break space");
  CHECK_CONTAINS(fault_in("a: 1\rb: 2\r"), "CR alone");
}
