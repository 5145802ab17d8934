#include "command.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <set>

#include "core/files.hpp"

namespace collsim::cli {

namespace fs = std::filesystem;

Argument scenario_argument(std::vector<std::string>& scenario) {
  return {"scenario", &scenario, "A file or a built-in name, and any KEY=VALUE"};
}

Argument jobs_argument(int& jobs, const std::string& what) {
  return {"-j,--jobs", &jobs, what + " at once; by default one for each core"};
}

void vet_outputs(const std::vector<std::string>& paths) {
  std::set<fs::path> seen;
  std::error_code error;
  for (const std::string& path : paths) {
    if (path.empty() || is_special_file(path)) continue;
    for (const auto& input : files_read())
      if (fs::equivalent(input.first, path, error)) throw InputError({path}, "the output would overwrite an input");
    if (!fs::is_directory(fs::absolute(path).parent_path(), error))
      throw InputError({path}, "cannot write: there is no such folder");
    if (!seen.insert(fs::weakly_canonical(fs::absolute(path), error)).second)
      throw InputError({path}, "two outputs name this file");
  }
}

void emit(const std::string& text, const std::string& path) {
  vet_outputs({path});
  if (!path.empty()) return write_file(path, text);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw InputError(std::string("cannot write to standard output: ") + std::strerror(errno));
}

void complain(const std::string& message) { std::fprintf(stderr, "error: %s\n", message.c_str()); }

void warn(const std::string& message) { std::fprintf(stderr, "warning: %s\n", message.c_str()); }

}  // namespace collsim::cli
