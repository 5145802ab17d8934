#include "libraries/mpi/algorithms.hpp"

#include <algorithm>

namespace collsim::mpi {

void add_offers(Registry& all, Library library, const std::vector<Offer>& offers, const Algorithm& selector) {
  for (const Offer& offer : offers) {
    for (const char* name : offer.names) entry_of(all, offer.collective, name)->libraries.push_back(library);
    if (offer.collective == Collective::summa) continue;
    Algorithm& entry = all.emplace_back(selector);
    entry.name = name_of(library);
    entry.collective = offer.collective;
    entry.libraries = {library};
  }
}

Registry::iterator entry_of(Registry& all, Collective collective, std::string_view name) {
  return std::ranges::find_if(all,
                              [&](const Algorithm& one) { return one.collective == collective && one.name == name; });
}

}  // namespace collsim::mpi
