#include "command.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/files.hpp"

namespace collsim::cli {

void emit(const std::string& text, const std::string& path) {
  if (!path.empty()) return write_file(path, text);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw InputError(std::string("cannot write to standard output: ") + std::strerror(errno));
}

void complain(const std::string& message) { std::fprintf(stderr, "error: %s\n", message.c_str()); }

}  // namespace collsim::cli
