#include "support/environment.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <filesystem>

#include "core/files.hpp"

namespace collsim::test {

std::string source_path(const std::string& relative) { return COLLSIM_SOURCE_DIR "/" + relative; }

std::string shared_path(const std::string& relative) { return source_path("../shared/" + relative); }

bool available(bool is_there, const std::string& what) {
  if (is_there) return true;
  if (std::getenv("CI")) FAIL("CI needs " << what);
  fmt::print("SKIPPED: needs {}\n", what);
  return false;
}

bool shared_available() {
  if (std::filesystem::exists(shared_path(""))) return true;
  fmt::print("SKIPPED: needs ../shared\n");
  return false;
}

bool program_available(const std::string& program) {
  return available(run_shell("command -v " + program).status == 0, program);
}

Folder::Folder() : path_((std::filesystem::temp_directory_path() / "collsim-XXXXXX").string()) {
  REQUIRE(mkdtemp(path_.data()) != nullptr);
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  write_file(path(name), text);
  return path(name);
}

Output run_shell(const std::string& command) {
  const Folder folder;
  const int status = std::system(
      fmt::format("({}\n) </dev/null >'{}' 2>'{}'", command, folder.path("out"), folder.path("err")).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(folder.path("out")), read_file(folder.path("err"))};
}

std::string binary() { return COLLSIM_BINARY; }

Output run_cli(const std::string& arguments) { return run_shell(fmt::format("'{}' {}", binary(), arguments)); }

}  // namespace collsim::test
