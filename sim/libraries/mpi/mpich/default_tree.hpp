#pragma once

#include <nlohmann/json.hpp>

#include "core/json.hpp"
#include "libraries/rules.hpp"

namespace collsim {

/// It renamed the barrier's algorithm, so that no tree serves both it and 4.0, and it added others.
constexpr Release mpich_4_1{4, 1};

/// The selection tree that MPICH has without a file. A file replaces all of it, so rules are merged into this.
struct MpichDefaults {
  Json tree;
  std::string path;  ///< of the library or file that held it
  Release release;
  std::string origin;  ///< how the release is known, in words that follow its number
};

/// From `options.mpich_defaults`, or else from the MPICH on PATH; rewritten if `options.release` has another tree.
/// Throws InputError.
MpichDefaults mpich_defaults(const ExportOptions& options);

}  // namespace collsim
