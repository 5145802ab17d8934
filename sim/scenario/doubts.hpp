#pragma once

#include <map>
#include <set>

#include "core/error.hpp"

namespace collsim {

/// A name need not suit every point of a sweep or row of a log, but it must suit one, or it is a slip.
class Doubts {
 public:
  void settle(const std::string& subject) { settled_.insert(subject); }
  void raise(const std::string& subject, const Location& where, const std::string& cause) {
    open_.try_emplace(subject, where, cause);
  }
  void throw_unsettled() const {
    for (const auto& [subject, error] : open_)
      if (!settled_.contains(subject)) throw InputError(error);
  }

 private:
  std::set<std::string> settled_;
  std::map<std::string, InputError> open_;
};

}  // namespace collsim
