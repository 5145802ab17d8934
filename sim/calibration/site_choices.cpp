#include "calibration/site_choices.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "calibration/residuals.hpp"
#include "core/yaml.hpp"
#include "libraries/library.hpp"
#include "platform/software.hpp"

namespace collsim {
namespace {

// A default that is slower than simulated has many other explanations, so only one this much faster is looked into.
constexpr double least_speedup = 1.4;

using Kind = std::pair<Library, Collective>;
using Band = std::pair<Kind, Bytes>;

Band band_of(const CallKind& kind) { return {{kind.library, kind.collective.value()}, kind.block()}; }

bool is_left_to_site(const Trials::Row& row) {
  const Request& point = row.measured->point;
  return row.kind.collective && row.kind.nodes > 1 && !row.measured->selected && point.named_algorithm()->select &&
         !point.given("platform").find("software.choices") &&
         module_of(row.kind.library).software(*point.platform->software).takes_site_choices();
}

std::string rule_text(const Kind& kind, const std::string& algorithm, const std::string& bounds = "") {
  return fmt::format("{{library: {}, collective: {}, {}algorithm: {}}}", name_of(kind.first), name_of(kind.second),
                     bounds, algorithm);
}

Value list_of_rules(const std::vector<std::string>& rules) {
  return parse_yaml("[" + join(rules, ", ") + "]", {"the fitted software.choices"});
}

class ChoiceFinder {
 public:
  ChoiceFinder(const Trials& trials, const ParameterSearch& search) : trials_(trials), search_(search) {
    std::vector<size_t> forced;
    for (size_t row = 0; row < trials.rows().size(); ++row)
      (is_left_to_site(trials.rows()[row]) ? bands_[band_of(trials.rows()[row].kind)] : forced).push_back(row);
    forced_residuals_ = residual_curves(trials.kinds(), search.state().ratios, forced);
  }

  Value choices(int jobs) {
    for (const auto& [band, rows] : bands_) {
      double sum = 0;
      for (const size_t row : rows) sum += log_error(trials_.rows()[row].kind, search_.state().ratios[row]);
      if (const double mean = sum / static_cast<double>(rows.size()); mean > std::log(least_speedup))
        choose(band, rows, mean, jobs);
    }
    return list_of_rules(rules());
  }

 private:
  // Rows that force the algorithm tell how well it is simulated, which is no sign of another.
  double log_error(const CallKind& kind, double ratio) const {
    return std::log(ratio * residual_at(forced_residuals_, kind));
  }

  // Another algorithm must halve the error.
  void choose(const Band& band, const std::vector<size_t>& rows, double error, int jobs) {
    const auto [library, collective] = band.first;
    std::vector<std::string> names;
    std::vector<Measurement> variants;
    for (const Algorithm& algorithm : registry()) {
      if (algorithm.collective != collective || algorithm.select) continue;
      if (!algorithm.belongs_to(library) && algorithm.name != "hierarchical") continue;
      names.push_back(algorithm.name);
      const Value always = list_of_rules({rule_text(band.first, algorithm.name)});
      for (const size_t row : rows) variants.push_back(with_site_choices(*trials_.rows()[row].measured, always));
    }
    std::map<std::string, int> left_out;
    const Trials trials(variants, left_out, jobs);
    if (!left_out.empty()) return;
    const std::vector<Seconds> times = trials.run({{search_.values(), trials.every_row(), true}})[0];
    double least = error / 2;
    for (size_t name = 0; name < names.size(); ++name) {
      double sum = 0;
      for (size_t i = name * rows.size(); i < (name + 1) * rows.size(); ++i)
        sum += std::abs(log_error(trials.rows()[i].kind, times[i] / variants[i].time));
      if (const double mean = sum / static_cast<double>(rows.size()); mean < least) {
        least = mean;
        chosen_[band] = names[name];
      }
    }
  }

  // A choice holds halfway to the next measured size. Below the smallest it holds too, but not above the largest.
  std::vector<std::string> rules() const {
    std::vector<std::string> rules;
    Bytes from;
    for (auto band = bands_.begin(); band != bands_.end(); ++band) {
      const auto& [kind, size] = band->first;
      const auto next = std::next(band);
      const bool is_last = next == bands_.end() || next->first.first != kind;
      if (!is_last && choice_for(next->first) == choice_for(band->first)) continue;
      const Bytes to = is_last ? size : Bytes(std::llround(std::sqrt(1.0 * size.value() * next->first.second.value())));
      if (const std::string algorithm = choice_for(band->first); !algorithm.empty())
        rules.push_back(
            rule_text(kind, algorithm, fmt::format("from: {}, to: {}, ", exact_text(from), exact_text(to))));
      from = is_last ? Bytes() : to + 1_B;
    }
    return rules;
  }

  std::string choice_for(const Band& band) const { return chosen_.contains(band) ? chosen_.at(band) : ""; }

  const Trials& trials_;
  const ParameterSearch& search_;
  std::map<Band, std::vector<size_t>> bands_;
  std::vector<Curve> forced_residuals_;
  std::map<Band, std::string> chosen_;
};

}  // namespace

Value infer_site_choices(const Trials& trials, const ParameterSearch& search, int jobs) {
  return ChoiceFinder(trials, search).choices(jobs);
}

// The first choice that covers a call wins, so the base's come last.
Measurement with_site_choices(Measurement row, const Value& choices) {
  const PlatformSpec& base = *row.point.platform;
  Value all = choices;
  if (const Value* own = base.written->find("software.choices"))
    all.items.insert(all.items.end(), own->items.begin(), own->items.end());
  Value keys = *base.written;
  keys.set("software.choices", all);
  row.point.platform = std::make_shared<PlatformSpec>(with_keys(base, keys));
  return row;
}

}  // namespace collsim
