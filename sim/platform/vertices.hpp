#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace collsim {

/// Numbers the named parts of a machine, in the order in which they are first mentioned.
class Vertices {
 public:
  int operator[](const std::string& name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }
  bool contains(const std::string& name) const { return numbers_.contains(name); }
  std::optional<int> find(const std::string& name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }
  int size() const { return static_cast<int>(names_.size()); }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::unordered_map<std::string, int> numbers_;
  std::vector<std::string> names_;
};

}  // namespace collsim
