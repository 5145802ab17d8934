#include <filesystem>
#include <sstream>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

TEST_CASE("a folder includes only those above it in docs/architecture.md, and only one includes SimGrid") {
  const std::string manual = read_file(source_path("docs/architecture.md"));
  const auto place_of = [&](const std::string& path) {
    return manual.find("| `" + path.substr(0, path.find('/')) + "/`");
  };
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_path("sim"))) {
    const std::string path = file.path().lexically_relative(source_path("sim"));
    if (!path.ends_with("pp") || path.starts_with("collsim.")) continue;
    CAPTURE(path);
    REQUIRE(place_of(path) != manual.npos);
    std::istringstream lines(read_file(file.path()));
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("#include \"")) CHECK_MESSAGE(place_of(line.substr(10)) <= place_of(path), line);
      if (line.starts_with("#include <simgrid")) CHECK(path.starts_with("engine/simgrid/"));
    }
  }
}
