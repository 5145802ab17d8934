#pragma once

#include <array>
#include <map>
#include <string>
#include <tuple>

#include "core/units.hpp"
#include "core/value.hpp"

namespace collsim::training {

/// What a model is made of, from first to last.
enum class Part { embedding, layer, output };
constexpr auto names_of(Part /*tag*/) { return std::array{"embedding", "transformer_layer", "output"}; }

/// A table of the measured times of a model's parts, for one microbatch.
class LayerTimes {
 public:
  struct Times {
    Seconds forward;
    Seconds backward;
  };

  /// Reads the file that `name` names. Throws InputError.
  explicit LayerTimes(const Value& name);

  /// Throws NotApplicable if the table has no layer's times for that run. Another part that it lacks takes no time.
  Times of(Part part, const std::string& model, int micro_batch, int tensor) const;

 private:
  std::string path_;
  std::map<std::tuple<std::string, int, int, Part>, Times> rows_;  ///< the model is in lower case, or empty for any
};

}  // namespace collsim::training
