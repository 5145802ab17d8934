#include "command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <set>

#include "core/files.hpp"
#include "extensions.hpp"
#include "output_lock.hpp"

namespace collsim::cli {

namespace fs = std::filesystem;

Argument scenario_argument(std::vector<std::string>& scenario) {
  return {"scenario", &scenario, "A file or a built-in name, and any KEY=VALUE"};
}

Argument jobs_argument(int& jobs, const std::string& what) {
  return {"-j,--jobs", &jobs, what + " at once; by default one for each core"};
}

void protect_inputs(const std::string& path) {
  for (const auto& input : files_read())
    if (std::error_code error; !is_special_file(path) && fs::equivalent(input.first, path, error))
      throw InputError({path}, "the output would overwrite an input");
}

void vet_outputs(const std::vector<std::string>& paths) {
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (path.empty()) continue;
    std::error_code error;
    if (fs::is_directory(path, error)) throw InputError({path}, "cannot write: this is a folder; name a file in it");
    if (access(path.c_str(), W_OK) != 0 && errno != ENOENT && errno != ENOTDIR)
      throw InputError({path}, fmt::format("cannot write: {}; name another output", std::strerror(errno)));
    if (is_special_file(path)) continue;
    if (const size_t equals = path.find('='); equals != path.npos && path.find('/') > equals)
      throw InputError({path}, "this output's name looks like KEY=VALUE; if it is a file, write ./" + path);
    protect_inputs(path);
    if (!fs::is_directory(fs::absolute(path).parent_path(), error))
      throw InputError({path}, "cannot write: there is no such folder");
    if (!seen.insert(fs::weakly_canonical(fs::absolute(path), error)).second)
      throw InputError({path}, "two outputs name this file");
    refuse_foreign_extension(path);
    lock_output(path);
  }
}

void protect_other_kinds(const std::string& path, const std::vector<std::string>& extensions) {
  const auto is_own = [&](const std::string& extension) { return has_extension(path, extension); };
  if (std::error_code error; fs::is_regular_file(path, error) && !fs::is_empty(path, error) &&
                             fs::path(path).has_extension() && std::ranges::none_of(extensions, is_own))
    throw InputError({path},
                     "this file exists, and is not a " + extensions[0] + " file; name another output, or remove it");
  require_extension(path, extensions);
}

void vet_with_report(std::vector<std::string> paths, const std::string& report) {
  for (const std::string& path : paths)
    if (has_extension(path, ".html") || has_extension(path, ".htm"))
      throw InputError({path}, "HTML is written with --report");
  protect_inputs(report);
  require_extension(report, {".html"});
  // Unlike the other formats, HTML cannot be read as text.
  if (has_extension(report, ".txt")) throw InputError({report}, "a report is written as HTML; end the name in .html");
  paths.push_back(report);
  vet_outputs(paths);
  protect_other_kinds(report, {".html", ".htm"});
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
