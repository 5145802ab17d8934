#include "table.hpp"

#include "support/simulate.hpp"

using namespace collsim::validation;

TEST_CASE("the check allows a figure one point, and misses none") {
  const std::string page =
      "Prose.\n\n" + markdown_table({{"Here", "small", 5, 50, 10, "", 12}, {"Here", "large", 5, 50, 20, "", 12}}) +
      "\nMore.";
  CHECK_CONTAINS(page, "| 10.0 % | 12 % | met |");
  CHECK_CONTAINS(page, "| 20.0 % | 12 % | **missed** |");

  CHECK(regressions(page, {{"Here", "small", 5, 50, 10.9}, {"Here", "large", 5, 50, 3}}).empty());
  CHECK(regressions(page, {{"Here", "small", 5, 50, 11.2}, {"Here", "large", 5, 50, 20}}) ==
        std::vector<std::string>{"Here: small went from 10.0 % to 11.2 %"});
  CHECK(regressions(page, {{"Here", "small", 5, 50, 10}, {"There", "large", 5, 50, 20}}) ==
        std::vector<std::string>{"There: large is not on the page", "Here: large is no longer computed"});
}
