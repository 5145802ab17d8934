#include "tuning/tidy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>

namespace collsim {
namespace {

// A round number has at most this many binary digits before its zeros: 1, 1.25, 1.5 or 1.75 times a power of two.
constexpr int round_digits = 3;
constexpr double furthest_move = 1.25;

Bytes unit_of(Bytes size, int digits) {
  return Bytes(
      int64_t{1} << std::max(0, static_cast<int>(std::bit_width(static_cast<uint64_t>(size.value()))) - digits));
}
Bytes round_down(Bytes size, int digits) { return unit_of(size, digits) * (size / unit_of(size, digits)); }
Bytes round_up(Bytes size, int digits) { return round_down(size + unit_of(size, digits) - 1_B, digits); }

double span_of(Bytes from, Bytes to) { return static_cast<double>(to.value()) / static_cast<double>(from.value()); }
Bytes scaled_by(Bytes size, double factor) { return Bytes(std::llround(static_cast<double>(size.value()) * factor)); }

class Tidier {
 public:
  Tidier(std::vector<Stretch>& stretches, Bytes largest, const StretchCosts& costs, double tolerance, bool for_rules)
      : all_(stretches), end_(largest + 1_B), costs_(costs), tolerance_(tolerance), for_rules_(for_rules) {}

  void remove_slivers() {
    std::set<Bytes> stuck;
    for (join_equals(); all_.size() > 1; join_equals()) {
      std::optional<size_t> narrowest;
      for (size_t i = 0; i < all_.size(); ++i)
        if (span(i) < (narrowest ? span(*narrowest) : narrowest_range) && !stuck.contains(all_[i].from)) narrowest = i;
      if (!narrowest) return;
      if (give_to_neighbour(*narrowest)) continue;
      if (for_rules_)
        widen_for_library(*narrowest);
      else
        stuck.insert(all_[*narrowest].from);
    }
  }

  void round_thresholds() {
    for (size_t i = 1; i < all_.size(); ++i) all_[i].from = round_threshold(i);
  }

 private:
  Bytes end_of(size_t i) const { return i + 1 < all_.size() ? all_[i + 1].from : end_; }
  double span(size_t i) const { return span_of(all_[i].from, end_of(i)); }
  void erase(size_t i) { all_.erase(all_.begin() + static_cast<ptrdiff_t>(i)); }

  void join_equals() {
    const auto repeats =
        std::ranges::unique(all_, {}, [](const Stretch& one) { return std::pair(one.found.winner, one.found.use); });
    all_.erase(repeats.begin(), repeats.end());
  }

  // The most by which the calls from one size up to another would be slower under `taker` than under `owner`.
  double loss(const Stretch& owner, const Stretch& taker, Bytes from, Bytes end) const {
    const Bytes grain = costs_.grain;
    const Bytes first = grain * std::max<int64_t>(1, (from + grain - 1_B) / grain);
    const Bytes last = grain * ((end - 1_B) / grain);
    if (first > last) return 0;
    // Between two that are left to the library, only the winner that the table shows is at stake.
    const bool is_label = owner.found.use != WinnerUse::rule && taker.found.use != WinnerUse::rule;
    const auto& cost_under = is_label ? costs_.cost_of_winner : costs_.cost;
    double worst = 0;
    for (const Bytes size : {first, grain * ((first + last) / 2 / grain), last}) {
      const Seconds cost = cost_under(taker, size);
      if (cost == never && taker.found.winner) return is_label ? std::numeric_limits<double>::max() : never.value();
      if (const Seconds before = cost_under(owner, size); cost > before) worst = std::max(worst, cost / before - 1);
    }
    return worst;
  }

  bool give_to_neighbour(size_t i) {
    const auto loss_under = [&](size_t neighbour) {
      if (neighbour >= all_.size() || !all_[neighbour].found.winner) return never.value();
      return loss(all_[i], all_[neighbour], all_[i].from, end_of(i));
    };
    const double below = i > 0 ? loss_under(i - 1) : never.value();
    const double above = loss_under(i + 1);
    if (std::min(below, above) == never.value()) return false;
    const bool goes_up = above == below ? all_[i + 1].found.winner == all_[i].found.winner : above < below;
    if (goes_up) std::tie(all_[i + 1].from, all_[i + 1].crossing) = std::tie(all_[i].from, all_[i].crossing);
    erase(i);
    return true;
  }

  // No rule beside it may take these sizes, so the library takes them, and enough of its neighbour's.
  void widen_for_library(size_t i) {
    if (all_[i].found.use == WinnerUse::rule) all_[i].found.use = WinnerUse::by_default;
    const Bytes end = round_up(scaled_by(all_[i].from, narrowest_range), round_digits);
    while (i + 1 < all_.size() && end_of(i + 1) <= end) erase(i + 1);
    if (i + 1 < all_.size()) all_[i + 1] = {end, all_[i + 1].found};
    if (span(i) >= narrowest_range) return;
    const Bytes from = std::max(all_[0].from, round_down(scaled_by(end_ - 1_B, 1 / narrowest_range), round_digits));
    while (i > 0 && all_[i - 1].from >= from) erase(--i);
    all_[i] = {from, all_[i].found};
  }

  double loss_of_move(size_t i, Bytes to) const {
    const Bytes from = all_[i].from;
    if (to <= all_[i - 1].from || to >= end_of(i)) return never.value();
    const Stretch& owner = all_[to < from ? i - 1 : i];
    const Stretch& taker = all_[to < from ? i : i - 1];
    const auto [first, end] = std::minmax(from, to);
    for (const Bytes size : costs_.measured)
      if (first <= size && size < end && loss(owner, taker, size, size + 1_B) > tolerance_) return never.value();
    return loss(owner, taker, first, end);
  }

  // The two round numbers around the threshold, and the loss at each; the smaller loss first.
  std::vector<std::pair<double, Bytes>> moves(size_t i, int digits) const {
    const Bytes from = all_[i].from;
    std::vector<std::pair<double, Bytes>> found;
    for (const Bytes to : {round_down(from, digits), round_up(from, digits)})
      if (std::max(span_of(from, to), span_of(to, from)) <= furthest_move) found.emplace_back(loss_of_move(i, to), to);
    std::ranges::sort(found);
    return found;
  }

  Bytes round_threshold(size_t i) const {
    const Bytes from = all_[i].from;
    for (int digits = 1; digits <= round_digits; ++digits)
      for (const auto& [lost, to] : moves(i, digits))
        if (lost <= tolerance_ && span_of(all_[i - 1].from, to) >= narrowest_range &&
            span_of(to, end_of(i)) >= narrowest_range)
          return to;
    // A step, such as an eager limit, leaves the round size itself to the range below.
    if (const Bytes limit = round_down(from - 1_B, round_digits); from <= scaled_by(limit, 1.01) + costs_.grain &&
                                                                  loss_of_move(i, limit) > tolerance_ &&
                                                                  loss_of_move(i, limit + 1_B) <= tolerance_)
      return limit + 1_B;
    for (int digits = round_digits; round_down(from, digits) != from; ++digits)
      if (const auto found = moves(i, digits); !found.empty() && found[0].first != never.value())
        return found[0].second;
    return from;
  }

  std::vector<Stretch>& all_;
  const Bytes end_;
  const StretchCosts& costs_;
  const double tolerance_;
  const bool for_rules_;
};

}  // namespace

void tidy(std::vector<Stretch>& stretches, Bytes largest, const StretchCosts& costs, double tolerance, bool for_rules) {
  Tidier tidier(stretches, largest, costs, tolerance, for_rules);
  tidier.remove_slivers();
  tidier.round_thresholds();
  tidier.remove_slivers();
}

}  // namespace collsim
