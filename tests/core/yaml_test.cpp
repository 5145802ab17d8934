#include "core/yaml.hpp"

#include <fmt/core.h>

#include "support/environment.hpp"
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
  CHECK_CONTAINS(fault_in("a: 1\nb: [2\nc: 3\n"), "f.yaml:2:");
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

TEST_CASE("an everyday slip is named, with the line that holds it") {
  const Folder folder;
  for (const auto& row : std::vector<std::pair<std::string, std::string>>{
           {"arrival:\n\tjitter: 2us", ":5: not valid YAML: this line is indented with a tab"},
           {"arrival:\n  late_rank: 1\n  \tby: 2us", ":6: not valid YAML: this line is indented with a tab"},
           {"nodes:\n\t- 2", ":5: not valid YAML: this line is indented with a tab"},
           {"root:1\nseed: 2", ":4: not valid YAML: put a space after the colon of 'root'"},
           {"root = 1\nseed: 2", ":4: not valid YAML: write 'root: VALUE'"},
           {"arrival\n  jitter: 2us", ":4: not valid YAML: this line needs a colon"},
           {"description: Ring: the best", ":4: not valid YAML: the value holds a colon"},
           {"  root: 1", ":4: not valid YAML: this line is indented under one"},
           {"arrival:\n    late_rank: 1\n  by: 2us", ":6: not valid YAML: this line's indentation matches none"},
           {"root: [0, 1\nseed: 2", ":4: not valid YAML: the '[' on this line is never closed"},
           {"arrival: {jitter: 2us]", ":4: not valid YAML: the '{' on this line is never closed"},
           {"description: \"mine\ndtype: \"int8\"", ":4: not valid YAML: the quote \" on this line is never closed"},
           {"description: 'mine\nroot: 1", ":4: not valid YAML: the quote ' on this line is never closed"},
           {"description: \"C:\\data\"", ":4: not valid YAML: within double quotes a backslash"},
           {"description: @home", ":4: not valid YAML: a value that starts with @ needs quotes"},
           {"<<<<<<< HEAD\nroot: 1", ":4: not valid YAML: a merge conflict"},
           {"arrival:\n  jitter:2us", "with a space after the colon"},
           {"arrival: {jitter:2us}", "with a space after the colon"},
           {"steps:\n  -{compute: 1us}", "put a space after the dash"},
           {"root: 1# the second", "a comment needs a space"},
           {"root: \u201c1\u201d", "curly"}})
    CHECK_CONTAINS(refusal_of(folder.write("s.yaml", "ranks: 2\ncollective: reduce\nsize: 8\n" + row.first + "\n")),
                   row.second);
}

TEST_CASE("an empty section, list or description counts as left out, and an empty setting is refused") {
  const Folder folder;
  const auto with = [&](const std::string& lines) {
    return folder.write("s.yaml", "\xef\xbb\xbfranks: 16\ncollective: reduce\nsize: 1MiB\n" + lines + "\n");
  };
  const double usual = time_of(with("platform: dgx-h100"));
  for (const char* blank : {"description:", "\"description\": null", "cases:", "summa:", "steps:",
                            "arrival:\n  # jitter: 2us", "platform.node:", "platform.faults:"})
    CHECK(time_of(with(std::string("platform: dgx-h100\n") + blank)) == usual);
  CHECK(time_of(with("platform:\n  base: dgx-h100\n  description:\n  node:\n  faults:")) == usual);
  for (const char* blank : {"platform:", "algorithm:", "dtype: ~", "arrival: {jitter: }",
                            "arrival.jitter:", "platform: {base: }", "platform: ideal\nplatform.latency:"})
    CHECK_CONTAINS(refusal_of(with(blank)), "but has nothing");
  CHECK(time_of(with("platform:") + " platform=dgx-h100") == usual);
  CHECK_CONTAINS(refusal_of(with("descripton:")), "s.yaml:4:1: unknown key 'descripton'");
  CHECK_CONTAINS(refusal_of(with("platform: {base: ideal, nod: }")), "unknown key 'nod'");
  CHECK_CONTAINS(refusal_of(with("platform: {base: ideal, pxn}")), "'pxn' needs");
  CHECK_CONTAINS(refusal_of(with("root:\nroot: 1")), "repeated");
  CHECK_CONTAINS(refusal_of(with("") + " root="), "'root' needs");
}
