#include "command.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "core/files.hpp"

namespace collsim::cli {

void protect_inputs(const std::string& output) {
  if (is_special_file(output)) return;
  for (const auto& input : files_read())
    if (std::error_code error; std::filesystem::equivalent(input.first, output, error))
      throw InputError({output}, "the output would overwrite an input");
}

void emit(const std::string& text, const std::string& path) {
  protect_inputs(path);
  if (!path.empty()) return write_file(path, text);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw InputError(std::string("cannot write to standard output: ") + std::strerror(errno));
}

void complain(const std::string& message) { std::fprintf(stderr, "error: %s\n", message.c_str()); }

}  // namespace collsim::cli
