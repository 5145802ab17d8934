#pragma once

#include "samples.hpp"
#include "table.hpp"

namespace collsim::validation {

/// A case, and its rows that were left out of the fits.
struct Site {
  Case which;
  std::vector<Sample> samples;

  bool is_fitted() const;
  std::string base() const;
};

/// The median error of each.
std::vector<Figure> site_figures(const std::vector<Site>& sites);

/// The figures over all of them, and then a line for each. A site's ranges are learnt from the other sites alone.
std::string summary_table(const std::vector<Site>& sites);
std::string site_table(const std::vector<Site>& sites);

}  // namespace collsim::validation
