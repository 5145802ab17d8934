#pragma once

#include "algorithms/registry.hpp"

namespace collsim::mpi {

/// These mark the textbook's algorithms that the library has, give them its forms, and add its own and its selectors.
void add_mpich_algorithms(Registry& all);
void add_openmpi_algorithms(Registry& all);

/// What each library runs when nothing is forced.
Choice mpich_choice(const Problem& problem);
Choice openmpi_choice(const Problem& problem);

/// Some of the textbook's algorithms for one collective.
struct Offer {
  Collective collective;
  std::vector<const char*> names;
};

/// Marks them as the library's, and adds its selector for each of their collectives that takes one.
void add_offers(Registry& all, Library library, const std::vector<Offer>& offers, const Algorithm& selector);

/// The entry must exist.
Registry::iterator entry_of(Registry& all, Collective collective, std::string_view name);

}  // namespace collsim::mpi
