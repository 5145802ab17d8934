#pragma once

#include <map>
#include <set>

#include "core/error.hpp"

namespace collsim {

/// A name need not suit every point of a sweep or row of a log, but it must suit one, or it is a mistake.
class UnmatchedNames {
 public:
  void mark_matched(const std::string& subject) { matched_.insert(subject); }
  void note_mismatch(const std::string& subject, const Location& where, const std::string& cause) {
    mismatches_.try_emplace(subject, where, cause);
  }
  void throw_if_unmatched() const {
    for (const auto& [subject, error] : mismatches_)
      if (!matched_.contains(subject)) throw InputError(error);
  }

 private:
  std::set<std::string> matched_;
  std::map<std::string, InputError> mismatches_;
};

}  // namespace collsim
