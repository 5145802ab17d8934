#pragma once

#include "algorithms/registry.hpp"

namespace collsim::mpi {

/// These mark the textbook's algorithms that the library has, give them its forms, and add its own and its selectors.
void add_mpich_algorithms(Registry& all);
void add_openmpi_algorithms(Registry& all);
/// Gives a vendor's MPICH those of MPICH, and a selector.
void add_node_aware_algorithms(Registry& all, Library library);

/// What each library runs when nothing is forced.
Choice mpich_choice(const Problem& problem);
Choice openmpi_choice(const Problem& problem);
Choice node_aware_choice(const Problem& problem);

/// Whether there are several nodes, and ranks that share one.
bool has_two_levels(const Machine& machine);

/// Some of the textbook's algorithms for one collective.
struct Offer {
  Collective collective;
  std::vector<const char*> names;
};

/// Marks them as the library's, and adds its selector for each of their collectives that takes one.
void add_offers(Registry& all, Library library, const std::vector<Offer>& offers, const Algorithm& selector);

/// The entry must exist.
Registry::iterator entry_of(Registry& all, Collective collective, std::string_view name);

using Selector = std::function<Choice(const Problem&)>;
/// Follows the platform's `software.choices` where one applies, and else the library's published rules.
Selector with_site_choices(Selector published);

}  // namespace collsim::mpi
