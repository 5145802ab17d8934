#include <filesystem>
#include <sstream>

#include "core/files.hpp"
#include "core/names.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// "mpi" must begin a word, as in `mpi_costs` or `isMpi`, since "compile" holds it too.
bool names_a_library(const std::string& text) {
  const std::string lower = lower_case(text);
  for (const char* name : {"nccl", "nvshmem", "mpich", "openmpi"})
    if (lower.find(name) != lower.npos) return true;
  for (size_t at = lower.find("mpi"); at != lower.npos; at = lower.find("mpi", at + 1))
    if (at == 0 || text[at] == 'M' || lower[at - 1] < 'a' || lower[at - 1] > 'z') return true;
  return false;
}

}  // namespace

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

TEST_CASE("the general layers name no library, apart from the readers of its files") {
  for (const char* text : {"NcclCosts", "is_mpi", "isMpi", "Open MPI", "libraries/mpi/costs.hpp", "NVSHMEM's"})
    CHECK(names_a_library(text));
  CHECK_FALSE(names_a_library("an empirical compiler"));

  for (const std::string folder :
       {"core", "schedule", "check", "engine", "platform", "algorithms", "run", "calibration", "tuning"})
    for (const auto& file : std::filesystem::recursive_directory_iterator(source_path("sim/" + folder))) {
      const std::string path = file.path().lexically_relative(source_path("sim"));
      if (file.is_directory() || path.starts_with("schedule/formats/") || path.starts_with("platform/import/") ||
          path == "calibration/csv.cpp")
        continue;
      CHECK_MESSAGE(!names_a_library(path), path);
      std::istringstream lines(read_file(file.path()));
      for (std::string line; std::getline(lines, line);) CHECK_MESSAGE(!names_a_library(line), path, ": ", line);
    }
}
