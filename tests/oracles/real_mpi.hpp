#pragma once

#include <map>
#include <memory>
#include <set>

#include "libraries/library.hpp"
#include "run/load.hpp"
#include "support/environment.hpp"

namespace collsim::test {

/// A line of legal_calls.c's input.
struct RealCall {
  int ranks = 0;
  std::string collective;
  Count count = 0;
  Rank root = 0;
  std::string mode = "-";

  std::string line() const;
};

struct RealRun {
  Output output;
  std::vector<Traffic> traffic;  ///< by call
  std::set<size_t> wrong;        ///< the calls that left some rank with the wrong data
};

/// One release of one MPI library on this machine.
class RealMpi {
 public:
  /// Debian's if `release` is empty, and else the one that `./dev install-mpi` put in build/mpi.
  explicit RealMpi(Library library, const std::string& release = "");

  Library library() const { return library_; }
  /// As available() has it.
  bool is_available() const;

  /// `collsim` with this library first on PATH.
  Output collsim(const std::string& arguments) const;

  /// Makes the calls after a load line, as `tune` prints it. With `nodes`, the ranks are spread over that many.
  RealRun run(const std::vector<RealCall>& calls, const std::string& load_line, int nodes = 1) const;

 private:
  std::string program(const std::string& name) const;
  std::string launch(int ranks, int nodes, const std::string& load_line) const;

  Library library_;
  std::string prefix_;
  Folder folder_;
};

/// Whether run() can spread ranks over nodes here, as available() has it.
bool can_mock_nodes();

/// What `tune --export` says to run.
std::string load_line_in(const Output& tuned);

}  // namespace collsim::test
