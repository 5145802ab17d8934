#pragma once

#include "libraries/rules.hpp"
#include "tuning/table.hpp"

namespace collsim {

/// What a rule file's heading says of one of its rules, so that a measurement can be held against it.
struct Promise {
  Library library = default_library;
  Collective collective = Collective::allreduce;
  JobShape job;
  SizeRange sizes;
  std::string algorithm;
  std::optional<double> gain;  ///< the mean one, if it is known
};

/// As a line of the heading.
std::string to_string(const Promise& promise);

/// Those in the text of the file at `path`. Throws InputError if one is damaged.
std::vector<Promise> promises_in(const std::string& text, const std::string& path);

}  // namespace collsim
