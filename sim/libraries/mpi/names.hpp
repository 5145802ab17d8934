#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libraries/release.hpp"
#include "schedule/collective.hpp"

// What the MPI libraries call their algorithms, for reading their variables in logs and for writing their rules.
namespace collsim::mpi {

enum class Use { logs, rules, both };

struct Alias {
  const char* ours;
  const char* theirs = ours;
  Use use = Use::both;  ///< elsewhere, the library's algorithm is not known to be the one that collsim has

  bool is_for(Use wanted) const { return use == Use::both || use == wanted; }
};

struct CollectiveNames {
  std::string name;               ///< as in the library's variables and functions
  std::vector<Alias> algorithms;  ///< Open MPI numbers them from 1
  int number = 0;                 ///< in Open MPI's rules
  std::string size_condition;     ///< in MPICH's rules: the one that measures the larger buffer

  bool is_for(Use wanted) const;
};

using NameTable = std::map<Collective, CollectiveNames>;

const NameTable& mpich_names();
const NameTable& openmpi_names();

/// The algorithm's place among its collective's, if a rule can name it.
std::optional<size_t> place_in_rules(const NameTable& table, Collective collective, const std::string& algorithm);

/// For an algorithm that MPICH's rules can name: the first release that runs it, and whether it does on so many ranks.
Release first_mpich_with(Collective collective, const std::string& algorithm);
bool mpich_has_on(int ranks, Collective collective, const std::string& algorithm);

}  // namespace collsim::mpi
