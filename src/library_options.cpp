#include "library_options.hpp"

#include <filesystem>

namespace collsim::cli {
namespace {

// Beside the program in a build folder, and among the libraries once installed.
std::string nccl_plugin_path() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const std::filesystem::path& place : {folder, folder / COLLSIM_LIBDIR_FROM_BINDIR})
    if (const std::filesystem::path plugin = place / "libnccl-tuner-collsim.so"; exists(plugin))
      return plugin.lexically_normal();
  return "";
}

}  // namespace

ExportOptions library_options(const std::string& release) {
  const std::optional<Release> number = release_in(release);
  if (!release.empty() && !number) throw InputError("--release needs a number, such as 4.1 or 5.0.7");
  return {.release = number, .nccl_plugin = nccl_plugin_path()};
}

}  // namespace collsim::cli
