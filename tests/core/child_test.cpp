#include "core/child.hpp"

#include <csignal>

#include "core/error.hpp"
#include "support/simulate.hpp"

using namespace collsim;

TEST_CASE("a child's answer may be larger than a pipe holds") {
  CHECK(Child([] { return std::string(1 << 20, 'x'); }).result() == std::string(1 << 20, 'x'));
}

TEST_CASE("a child's exception keeps its class, and its death is reported") {
  CHECK_THROWS_AS(Child([]() -> std::string { throw CheckError("no"); }).result(), CheckError);
  CHECK_CONTAINS(test::error_of([] { Child([] { return std::to_string(raise(SIGKILL)); }).result(); }), "signal");
}
