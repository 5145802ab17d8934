#pragma once

#include <optional>

#include "core/keys.hpp"

namespace collsim::validation {

enum class Measure { error, choice, crossover };
constexpr auto names_of(Measure /*tag*/) { return std::array{"error", "choice", "crossover"}; }

/// One line of the table.
struct FigureSpec {
  std::string name;
  Measure measure = Measure::error;
  std::vector<std::string> files;  ///< if empty, all
  std::optional<Value> only;
  std::optional<double> target;  ///< in percent
};

/// Logs to fit on, and other logs to predict. Each entry is as in a manifest.
struct Fold {
  std::vector<Value> fit;
  std::vector<Value> predict;
};

/// A file of validation/; its README lists the keys.
struct Case {
  std::string name;  ///< the file's, without the extension
  std::string title;
  std::string site;  ///< cases of one site are left out together
  bool is_healthy = true;
  std::string fitted_on;
  std::string source;
  Value platform;
  std::vector<Fold> folds;
  std::vector<FigureSpec> figures;
};

/// Throws InputError.
Case read_case(const std::string& path);

}  // namespace collsim::validation
