#include "libraries/library.hpp"

#include <fmt/core.h>

#include <array>

#include "algorithms/carrier.hpp"
#include "engine/cost_model.hpp"
#include "platform/software.hpp"

namespace collsim {

std::span<const LibraryModule* const> modules() {
  static const std::array all{&mpich_module(),   &openmpi_module(),  &nccl_module(),
                              &nvshmem_module(), &intelmpi_module(), &cray_mpich_module()};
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

Carrier carrier_for(const Problem& problem) {
  return module_of(problem.library)
      .carrier(problem.software ? *problem.software : SoftwareStack(), problem.call.collective);
}

std::vector<std::shared_ptr<Software>> software_sections() {
  std::vector<std::shared_ptr<Software>> sections;
  for (const LibraryModule* library : modules())
    if (std::shared_ptr<Software> section = library->new_software()) sections.push_back(std::move(section));
  return sections;
}

Costs costs_of(const Schedule& schedule, const Platform& platform) {
  Costs costs;
  costs.models.resize(modules().size());
  const auto model_of = [&](Library library) {
    std::unique_ptr<CostModel>& model = costs.models[static_cast<size_t>(library)];
    if (!model) model = module_of(library).costs(schedule, platform);
    return model.get();
  };
  const std::vector<GroupCall> calls = schedule.as_program().calls;
  for (const GroupCall& made : calls) costs.entries.push_back(model_of(made.library)->entry(made.call));
  costs.program_entry = model_of(schedule.library)->entry({Collective::custom});
  const std::vector<Library> libraries = all_values<Library>();
  for (const Traits& traits : schedule.traits) {
    const auto carrier = std::ranges::find_if(libraries, [&](Library one) { return module_of(one).carries(traits); });
    costs.by_traits.push_back(model_of(carrier == libraries.end() ? calls[traits.call].library : *carrier));
  }
  return costs;
}

std::vector<Transport> all_transports() {
  std::vector all{Transport::message, Transport::buffered, Transport::put};
  for (const LibraryModule* library : modules()) std::ranges::copy(library->transports(), std::back_inserter(all));
  return all;
}

namespace {

// With a library's name in place of the alias that it begins with.
std::string without_alias(const std::string& name) {
  for (const LibraryModule* library : modules())
    if (const std::string alias = library->alias(); !alias.empty() && same_name(name.substr(0, alias.size()), alias))
      return library->name() + name.substr(alias.size());
  return name;
}

}  // namespace

Type<Library> as::library() {
  std::vector<std::string> names = all_names<Library>();
  std::vector<Library> meanings = all_values<Library>();
  for (const Library one : all_values<Library>())
    if (!module_of(one).alias().empty()) {
      names.push_back(module_of(one).alias());
      meanings.push_back(one);
    }
  const Type<size_t> position = one_of(names, "library");
  const auto parse = [meanings, of = position.parse](const Value& value) { return meanings[of(value)]; };
  return {position.description, parse, false, position.hints};
}

std::optional<Library> library_implied_by(const std::string& algorithm) {
  if (const std::string plain = without_alias(algorithm); plain != algorithm) return library_implied_by(plain);
  for (const Library library : all_values<Library>())
    if (same_name(algorithm.substr(0, name_of(library).size()), name_of(library))) return library;
  return std::nullopt;
}

const Algorithm* algorithm_named(const std::string& name, Collective collective, Library library) {
  if (const Algorithm* aliased = find_algorithm(collective, without_alias(name))) return aliased;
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
