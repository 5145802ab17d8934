#include "libraries/mpi/algorithms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "algorithms/plan.hpp"
#include "platform/software.hpp"

namespace collsim::mpi {
namespace {

std::optional<Choice> if_it_applies(const SiteChoice& site, const Problem& problem) {
  const Algorithm* algorithm = find_algorithm(site.collective, site.algorithm);
  if (!algorithm || algorithm->select)
    throw InputError(site.where,
                     fmt::format("{} has no algorithm '{}' to choose", name_of(site.collective), site.algorithm));
  // The stages of `hierarchical` ask the selector in their turn, each for one level.
  const bool is_staged = algorithm->name == "hierarchical";
  if (is_staged ? !has_two_levels(problem.machine) : problem.machine.groups_by(&Slot::node).size() == 1)
    return std::nullopt;
  Choice choice{algorithm->name, {}, "this site's own choice, from the platform's software.choices"};
  if (is_staged && site.collective == Collective::allreduce) choice.settings["form"] = "leaders";
  try {
    make_plan(*algorithm, {problem.call, problem.library, problem.machine, problem.software, choice.settings});
    return choice;
  } catch (const NotApplicable&) {
    return std::nullopt;
  }
}

}  // namespace

Selector with_site_choices(Selector published) {
  return [published = std::move(published)](const Problem& problem) {
    for (const SiteChoice& site : problem.software ? problem.software->choices : std::vector<SiteChoice>())
      if (site.covers(problem.library, problem.call))
        if (std::optional<Choice> choice = if_it_applies(site, problem)) return *choice;
    return published(problem);
  };
}

void add_offers(Registry& all, Library library, const std::vector<Offer>& offers, const Algorithm& selector) {
  for (const Offer& offer : offers) {
    for (const char* name : offer.names) entry_of(all, offer.collective, name)->libraries.push_back(library);
    if (offer.collective == Collective::summa) continue;
    Algorithm& entry = all.emplace_back(selector);
    entry.name = name_of(library);
    entry.collective = offer.collective;
    entry.libraries = {library};
    entry.select = with_site_choices(selector.select);
  }
}

bool has_two_levels(const Machine& machine) {
  const size_t nodes = machine.groups_by(&Slot::node).size();
  return nodes > 1 && nodes < machine.slots.size();
}

Registry::iterator entry_of(Registry& all, Collective collective, std::string_view name) {
  return std::ranges::find_if(all,
                              [&](const Algorithm& one) { return one.collective == collective && one.name == name; });
}

}  // namespace collsim::mpi
