#include "report/pictures.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "run/activity.hpp"
#include "run/links.hpp"
#include "run/load.hpp"
#include "schedule/traffic.hpp"

namespace collsim {
namespace {

constexpr int most_rows = 32;
constexpr size_t most_bars = 1500;
constexpr size_t most_stretches = 600;
constexpr int ticks = 10'000;  // into which the call's time is cut
constexpr int bins = 80;       // of a merged timeline

class PictureBuilder {
 public:
  explicit PictureBuilder(const TracedRun& traced) : traced_(traced) {}

  Json run() {
    Json out{{"ranks", ranks_}, {"ranks_per_row", per_row_}, {"end_s", end_.value()}, {"ticks", ticks}};
    if (per_row_ > 1)
      notes_.push_back(
          fmt::format("Each row stands for {} ranks: load is that of the busiest, and traffic their sum.", per_row_));
    out["bars"] = bars();
    out["path"] = path();
    out["load"] = load();
    out["traffic"] = traffic();
    out["tiers"] = tiers();
    out["notes"] = notes_;
    return out;
  }

 private:
  int tick(Seconds time) const { return end_ == Seconds() ? 0 : static_cast<int>(std::lround(time / end_ * ticks)); }

  Json bars() {
    const std::vector<Activity> all = activities(traced_);
    if (all.size() > most_bars || per_row_ > 1) return merged_bars(all);
    Json list = Json::array();
    for (const Activity& activity : all)
      list.push_back({activity.rank, tick(activity.begin), tick(activity.end), activity.term, activity.peer});
    return list;
  }

  // Each bin shows what its ranks spend most of it on.
  Json merged_bars(const std::vector<Activity>& all) {
    constexpr int width = ticks / bins;
    notes_.push_back(
        fmt::format("The timeline merges {} messages and tasks into {} intervals a row.", all.size(), bins));
    std::vector<std::array<int64_t, names_of(Term{}).size()>> spent(static_cast<size_t>(rows_) * bins);
    for (const Activity& activity : all) {
      const Range span{tick(activity.begin), std::max(tick(activity.end), tick(activity.begin) + 1)};
      for (Count bin = span.begin / width; bin < bins && bin * width < span.end; ++bin)
        spent[activity.rank / per_row_ * bins + bin][static_cast<size_t>(activity.term)] +=
            intersection(span, Range{0, width}.shifted(bin * width)).size();
    }
    const auto chief = [&](int row, int bin) {
      const auto& terms = spent[row * bins + bin];
      const auto most = std::ranges::max_element(terms);
      return *most == 0 ? -1 : most - terms.begin();
    };
    Json list = Json::array();
    for (int row = 0; row < rows_; ++row)
      for (int first = 0, last = 0; first < bins; first = last) {
        while (last < bins && chief(row, last) == chief(row, first)) ++last;
        if (chief(row, first) >= 0) list.push_back({row, first * width, last * width, chief(row, first), row});
      }
    return list;
  }

  Json path() {
    const std::vector<PathSegment>& path = traced_.path;
    Json list = Json::array();
    const auto add = [&](const PathSegment& segment, int begin, int end) {
      list.push_back({segment.rank / per_row_, begin, end, segment.term});
    };
    if (path.size() <= most_stretches) {
      for (const PathSegment& segment : path) add(segment, tick(segment.begin), tick(segment.end));
      return list;
    }
    constexpr int width = ticks / 500;
    notes_.push_back(
        fmt::format("The critical path has {} parts, and is drawn from samples; its sums are exact.", path.size()));
    for (int at = 0; at + width <= tick(traced_.time()); at += width)
      add(*std::ranges::lower_bound(path, end_ * ((at + width / 2.0) / ticks), {}, &PathSegment::end), at, at + width);
    return list;
  }

  Json load() const {
    const Load load = count_load(schedule_);
    std::vector<std::array<int64_t, 3>> rows(rows_);
    for (Rank rank = 0; rank < ranks_; ++rank) {
      const std::array amounts{load.sent[rank], load.received[rank], load.reduced[rank]};
      std::array<int64_t, 3>& row = rows[rank / per_row_];
      for (size_t kind = 0; kind < row.size(); ++kind) row[kind] = std::max(row[kind], amounts[kind].value());
    }
    return rows;
  }

  Json traffic() const {
    std::vector matrix(rows_, std::vector<int64_t>(rows_));
    for (const Operation& op : schedule_.operations)
      for_each_hop(schedule_, op,
                   [&](const Hop& hop) { matrix[hop.from / per_row_][hop.to / per_row_] += hop.bytes.value(); });
    return matrix;
  }

  Json tiers() const {
    struct Use {
      int links = 0;
      double total = 0;
      double peak = 0;
    };
    const Platform& platform = traced_.platform;
    std::map<int, Use> uses;
    for (ResourceId link = 0; link < platform.link_count(); ++link) {
      if (traced_.timeline.link_bytes[link] == 0) continue;
      const double busy = busy_time(traced_, link) / end_;
      Use& use = uses[platform.network().link(link).tier];
      use = {use.links + 1, use.total + busy, std::max(use.peak, busy)};
    }
    Json list = Json::array();
    for (const auto& [tier, use] : uses)
      list.push_back({{"name", platform.network().tiers()[tier]},
                      {"links", use.links},
                      {"mean", use.total / use.links},
                      {"peak", use.peak}});
    return list;
  }

  const TracedRun& traced_;
  const Schedule& schedule_ = traced_.schedule;
  int ranks_ = schedule_.call.ranks;
  int per_row_ = static_cast<int>(ceil_div(ranks_, most_rows));
  int rows_ = static_cast<int>(ceil_div(ranks_, per_row_));
  Seconds end_ = std::ranges::max(traced_.timeline.finish);
  std::vector<std::string> notes_;
};

}  // namespace

Json picture_data(const TracedRun& traced) { return PictureBuilder(traced).run(); }

}  // namespace collsim
