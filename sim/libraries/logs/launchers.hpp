#pragma once

#include "libraries/logs/lines.hpp"
#include "libraries/logs/log.hpp"

namespace collsim::logs {

using Arguments = std::vector<std::string>;

/// What the flags of srun, mpirun, mpiexec or aprun say of a job.
struct Launch {
  Facts job;                 ///< any of nodes, ranks and ranks_per_node
  bool is_cyclic = false;    ///< consecutive ranks go to different nodes
  bool is_open_mpi = false;  ///< it has flags that only Open MPI's launcher takes
};

/// Nothing, unless one of the words names a launcher. They must end before the program's own arguments.
std::optional<Launch> launch_in(const Arguments& words);

}  // namespace collsim::logs
