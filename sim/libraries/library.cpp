#include "libraries/library.hpp"

#include <fmt/core.h>

#include <array>

#include "platform/software.hpp"

namespace collsim {

std::span<const LibraryModule* const> modules() {
  static const std::array all{&mpich_module(), &openmpi_module(), &nccl_module(), &nvshmem_module()};
  return all;
}

std::span<const char* const> names_of(Library /*tag*/) {
  static const std::vector<const char*> names = [] {
    std::vector<const char*> all;
    for (const LibraryModule* library : modules()) all.push_back(library->name());
    return all;
  }();
  return names;
}

void add_library_algorithms(Registry& all) {
  for (const LibraryModule* library : modules()) library->add_algorithms(all);
}

std::vector<std::shared_ptr<Software>> software_sections() {
  std::vector<std::shared_ptr<Software>> sections;
  for (const LibraryModule* library : modules())
    if (std::shared_ptr<Software> section = library->new_software()) sections.push_back(std::move(section));
  return sections;
}

std::optional<Library> library_implied_by(const std::string& algorithm) {
  for (const Library library : all_values<Library>())
    if (same_name(algorithm.substr(0, name_of(library).size()), name_of(library))) return library;
  return std::nullopt;
}

const Algorithm* algorithm_named(const std::string& name, Collective collective, Library library) {
  if (!same_name(name, "default")) return find_algorithm(collective, name);
  return find_algorithm(collective, collective == Collective::summa ? "pull" : name_of(library));
}

const Algorithm* librarys_own(const std::string& name, Collective collective, Library library) {
  return find_algorithm(collective, name_of(library) + "-" + name);
}

std::string unknown_algorithm(const std::string& name, Collective collective, Library library) {
  const std::string cause = same_name(name, "default") ? fmt::format("{} has no default algorithm", name_of(library))
                                                       : fmt::format("unknown algorithm '{}'", name);
  return fmt::format("{} for {}; {}", cause, name_of(collective), suggestion(name, algorithm_names(collective)));
}

}  // namespace collsim
