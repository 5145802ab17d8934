#pragma once

#include "algorithms/stage.hpp"

/// A recipe names the algorithms of one level: `ring`, `ring+binomial`, `chain:fanout=2:segment=64KiB`. Each stage
/// takes the first that its collective has, and `default` is the library's selector.
namespace collsim::hierarchy {

/// The recipe of a level that is merged into the next.
constexpr const char* merged = "none";

Parameter recipe_parameter(const std::string& name, const std::string& fallback, const std::string& help,
                           bool may_merge = false);

/// Writes a stage of the level called `level`, as a phase of its own. Throws NotApplicable, naming the level.
void follow_recipe(Builder& b, const Problem& problem, const textbook::Stage& stage, const std::string& level,
                   const std::string& recipe);

}  // namespace collsim::hierarchy
