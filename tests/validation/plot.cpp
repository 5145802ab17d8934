#include "plot.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <pugixml.hpp>
#include <sstream>

namespace collsim::validation {
namespace {

constexpr double page_width = 1000;
constexpr double panel_width = 290;
constexpr double panel_height = 170;
constexpr double band_height = 230;
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                             "#56b4e9", "#000000", "#8c564b", "#7f3fbf", "#7f7f7f"};

using Series = std::map<std::string, std::vector<const Sample*>>;
using Attributes = std::vector<std::pair<const char*, std::string>>;

std::string number(double value) { return fmt::format("{:.0f}", value); }

pugi::xml_node add(pugi::xml_node parent, const char* tag, const Attributes& attributes) {
  pugi::xml_node node = parent.append_child(tag);
  for (const auto& [name, value] : attributes) node.append_attribute(name) = value.c_str();
  return node;
}

void label(pugi::xml_node parent, double x, double y, const std::string& text, const char* anchor = "start") {
  add(parent, "text", {{"x", number(x)}, {"y", number(y)}, {"text-anchor", anchor}}).text() = text.c_str();
}

// Logarithmic.
struct Axis {
  double low, high, from, to;
  double at(double value) const { return std::lerp(from, to, std::log(value / low) / std::log(high / low)); }
};

void draw_grid(pugi::xml_node svg, const Axis& x, const Axis& y, const std::map<double, std::string>& levels) {
  std::string lines;
  for (const auto& [level, text] : levels) {
    lines += fmt::format("M{:.0f} {:.0f}H{:.0f}", x.from, y.at(level), x.to);
    label(svg, x.from - 4, y.at(level) + 4, text, "end");
  }
  const int64_t stride = x.high / x.low > 1e5 ? 32 : x.high / x.low > 500 ? 8 : 4;
  for (int64_t size = 1; static_cast<double>(size) <= x.high; size *= stride) {
    if (static_cast<double>(size) < x.low) continue;
    lines += fmt::format("M{:.0f} {:.0f}V{:.0f}", x.at(size), y.from, y.to);
    label(svg, x.at(size), y.from + 14, to_string(Bytes(size)), "middle");
  }
  add(svg, "path", {{"d", lines}, {"stroke", "#ddd"}});
}

void draw_curve(pugi::xml_node svg, const char* colour, const std::vector<std::pair<double, double>>& points,
                bool as_dots) {
  std::string path;
  for (const auto& [x, y] : points)
    path += fmt::format("{}{:.1f} {:.1f}{}", as_dots || path.empty() ? "M" : "L", x, y, as_dots ? "h0" : "");
  add(svg, "path",
      {{"d", path},
       {"fill", "none"},
       {"stroke", colour},
       {"stroke-width", as_dots ? "4" : "1.2"},
       {"stroke-linecap", "round"}});
}

void draw_band(pugi::xml_node svg, double top, const std::string& title, const Series& series) {
  std::vector<double> sizes;
  std::vector<double> times;
  double worst = 2;
  for (const auto& entry : series)
    for (const Sample* sample : entry.second) {
      sizes.push_back(static_cast<double>(sample->row.size.value()));
      times.insert(times.end(), {sample->row.time.value(), sample->after.value()});
      worst = std::max({worst, sample->after / sample->row.time, sample->row.time / sample->after});
    }
  const double bottom = top + panel_height;
  const int octaves = static_cast<int>(std::ceil(std::log2(worst)));
  const Axis left{std::ranges::min(sizes) / 1.5, std::ranges::max(sizes) * 1.5, 55, 55 + panel_width};
  const Axis right{left.low, left.high, left.to + 50, left.to + 50 + panel_width};
  const Axis time{std::ranges::min(times) / 1.5, std::ranges::max(times) * 1.5, bottom, top};
  const Axis ratio{std::exp2(-octaves), std::exp2(octaves), bottom, top};

  std::map<double, std::string> levels;
  for (int power = static_cast<int>(std::ceil(std::log10(time.low))); std::pow(10, power) < time.high; ++power)
    levels[std::pow(10, power)] = to_string(Seconds(std::pow(10, power)));
  draw_grid(svg, left, time, levels);
  levels = octaves == 1 ? decltype(levels){{0.8, "0.8"}, {1.25, "1.25"}} : decltype(levels)();
  for (int power = -octaves; power <= octaves; ++power)
    levels[std::exp2(power)] = fmt::format("{:.2g}", std::exp2(power));
  draw_grid(svg, right, ratio, levels);
  draw_curve(svg, "#888", {{right.from, ratio.at(1)}, {right.to, ratio.at(1)}}, false);
  label(svg, left.from, top - 10, title + ": measured (dots) and predicted");
  label(svg, right.from, top - 10, "predicted / measured");

  size_t index = 0;
  for (const auto& [name, samples] : series) {
    const char* colour = colours[index % colours.size()];
    std::vector<std::pair<double, double>> measured, predicted, ratios;
    for (const Sample* sample : samples) {
      const auto size = static_cast<double>(sample->row.size.value());
      measured.emplace_back(left.at(size), time.at(sample->row.time.value()));
      predicted.emplace_back(left.at(size), time.at(sample->after.value()));
      ratios.emplace_back(right.at(size), ratio.at(sample->after / sample->row.time));
    }
    draw_curve(svg, colour, measured, true);
    draw_curve(svg, colour, predicted, false);
    for (const bool as_dots : {false, true}) draw_curve(svg, colour, ratios, as_dots);
    const double y = top + 6 + 14 * static_cast<double>(index++);
    draw_curve(svg, colour, {{right.to + 14, y}}, true);
    label(svg, right.to + 22, y + 4, name);
  }
}

std::string series_name(const Measurement& row) {
  const Request& point = row.point;
  std::string name = std::filesystem::path(row.where.file).stem().string();
  if (row.where.file.ends_with(".csv")) name = fmt::format("{} ranks", point.job.ranks.value_or(0));
  if (row.where.file.ends_with(".csv") || (point.named_algorithm() && !point.named_algorithm()->select))
    name += ", " + point.algorithm;
  for (const auto& setting : point.settings) name += ", " + to_string(setting.second);
  if (point.effective_library() == Library::nvshmem) name += ", " + name_of(point.dtype);
  return name;
}

}  // namespace

std::string plot(const std::vector<Sample>& samples) {
  // Logs of several sites may have one name.
  const auto site = [](const Sample& sample) { return std::filesystem::path(sample.row.where.file).parent_path(); };
  const bool has_sites = std::ranges::any_of(samples, [&](const Sample& one) { return site(one) != site(samples[0]); });
  std::map<std::string, Series> bands;
  for (const Sample& sample : samples) {
    const std::string collective = name_of(sample.row.point.collective.value_or(Collective::custom));
    const std::string prefix = has_sites ? site(sample).filename().string() + ", " : "";
    bands[collective][prefix + series_name(sample.row)].push_back(&sample);
  }
  const std::string height = number(band_height * static_cast<double>(bands.size()));
  pugi::xml_document document;
  const pugi::xml_node svg = add(document, "svg",
                                 {{"xmlns", "http://www.w3.org/2000/svg"},
                                  {"viewBox", fmt::format("0 0 {} {}", page_width, height)},
                                  {"font-family", "sans-serif"},
                                  {"font-size", "11"}});
  add(svg, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}});
  double top = 30;
  for (auto& [title, series] : bands) {
    for (auto& entry : series)
      std::ranges::stable_sort(entry.second, {}, [](const Sample* one) { return one->row.size; });
    draw_band(svg, top, title, series);
    top += band_height;
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str() + "\n";
}

}  // namespace collsim::validation
