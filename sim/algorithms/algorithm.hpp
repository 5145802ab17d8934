#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "algorithms/settings.hpp"
#include "core/keys.hpp"
#include "platform/machine.hpp"
#include "schedule/builder.hpp"

namespace collsim {

struct Plan;
struct SoftwareStack;

/// A call to be made, by whom and where.
struct Problem {
  Call call;
  Library library{};
  Machine machine;
  std::shared_ptr<const SoftwareStack> software;
  Settings settings;

  /// The same library and machine, for a call among `members`.
  Problem among(const std::vector<Rank>& members, const Call& part) const;
};

/// Something that must hold for an algorithm to apply.
struct Condition {
  std::string text;  ///< completes "needs ..."
  std::function<bool(const Problem&)> holds;
};

/// The textbook's symbols.
struct CostTerms {
  double p = 0;      ///< ranks
  double n = 0;      ///< the size in bytes: the larger of a rank's two buffers
  double alpha = 0;  ///< seconds a message
  double beta = 0;   ///< seconds a byte sent
  double gamma = 0;  ///< seconds a byte reduced
};

/// The time on `ideal` with default parameters, where p is a power of two and the blocks are equal.
struct TextbookCost {
  std::string formula;
  std::function<double(const CostTerms&)> seconds;  ///< empty where the formula cannot be put in those terms
};

/// A selector's decision.
struct Choice {
  std::string algorithm;
  Settings settings;
  std::string rule;  ///< which of the library's rules fired
};

/// An entry of the registry: a way to build a schedule, or a selector among such ways.
struct Algorithm {
  std::string name;
  Collective collective = Collective::allreduce;
  std::vector<Library> libraries;  ///< that have it, and so list it under `all`
  std::string description;
  std::vector<Parameter> parameters;
  std::vector<Condition> conditions;
  TextbookCost cost;
  std::function<void(Builder&, const Problem&)> build;
  /// Optional: adds the settings whose default depends on the problem. It sees only those that were given.
  std::function<void(Problem&)> complete;
  /// A selector has this in place of `build`.
  std::function<Choice(const Problem&)> select;
  /// Optional: about how many operations `build` will write, so that too many are refused at once; 0 if unknown.
  std::function<double(const Plan&)> expected_operations;
  /// Optional: what to change so that they become fewer, to end an error with.
  std::function<std::string(const Plan&)> how_to_shrink;
  /// Of one that no library has: whether `all` covers it where no library is named.
  bool is_listed_alone = false;
  /// Whether it searches for a schedule that suits the machine. Its result then says how many thread blocks that needs.
  bool searches = false;
  /// Whether it is a user's, and so may be wrong. `explain` does not try it unasked.
  bool is_draft = false;

  const Parameter* parameter(std::string_view parameter_name) const;
  bool belongs_to(Library library) const;
};

/// What to tell whoever named a parameter that the algorithm lacks.
std::string unknown_parameter(const std::string& name, const Algorithm& algorithm);

/// For `build`, from an algorithm that needs nothing but the builder.
inline auto plain(void (*algorithm)(Builder&)) {
  return [algorithm](Builder& builder, const Problem& /*problem*/) { algorithm(builder); };
}

Condition separate_buffers();
Condition even_blocks();

}  // namespace collsim
