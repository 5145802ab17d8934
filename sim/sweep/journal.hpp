#pragma once

#include <fstream>
#include <map>

#include "sweep/sweep_part.hpp"

namespace collsim {

/// A file that receives each result as it comes, so that an interrupted sweep can go on. Its first line names the
/// sweep, and every other holds a point's number, its result and a checksum. A last line may say that the results
/// have reached their output.
class Journal {
 public:
  /// Begins the file anew, or with `resume` keeps what it holds. Throws InputError if it cannot be written, if it
  /// is resumed but belongs to another sweep, or if beginning anew would lose results.
  Journal(std::string path, const SweepPart& part, bool resume);

  /// The result that an earlier run left for the point, as JSON text, or null.
  const std::string* find(size_t point) const;
  /// Throws InputError if the disk refuses it.
  void add(size_t point, const std::string& result);
  /// Records that the output has been written, so that a later run may begin the file anew.
  void mark_delivered();

 private:
  void read(const SweepPart& part);
  void require_nothing_to_lose(const SweepPart& part) const;

  std::string path_;
  std::map<size_t, std::string> earlier_;
  std::ofstream file_;
};

}  // namespace collsim
