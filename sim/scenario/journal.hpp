#pragma once

#include <fstream>
#include <map>

#include "scenario/sweep_part.hpp"

namespace collsim {

/// A file that receives each result as it comes, so that an interrupted sweep can go on. Its first line names the
/// sweep, and every other holds a point's number, its result and a checksum.
class Journal {
 public:
  /// Begins the file anew, or with `resume` keeps what it holds. Throws InputError if it cannot be written, or if it
  /// is resumed but belongs to another sweep.
  Journal(std::string path, const SweepPart& part, bool resume);

  /// The result that an earlier run left for the point, as JSON text, or null.
  const std::string* find(size_t point) const;
  /// Throws InputError if the disk refuses it.
  void add(size_t point, const std::string& result);

 private:
  void read(const SweepPart& part);

  std::string path_;
  std::map<size_t, std::string> earlier_;
  std::ofstream file_;
};

}  // namespace collsim
