#include <fmt/core.h>

#include <charconv>
#include <unordered_map>
#include <utility>

#include "core/text.hpp"
#include "platform/import/subnet.hpp"
#include "platform/import/text_lines.hpp"

namespace collsim {
namespace {

constexpr size_t max_devices_of_subnet = 1 << 20;

// Gb/s of data.
constexpr std::array<std::pair<std::string_view, double>, 9> lane_rates{{{"SDR", 2},
                                                                         {"DDR", 4},
                                                                         {"QDR", 8},
                                                                         {"FDR10", 10},
                                                                         {"FDR", 13.6},
                                                                         {"EDR", 25},
                                                                         {"HDR", 50},
                                                                         {"NDR", 100},
                                                                         {"XDR", 200}}};

// Each takes something from the start of `text`.

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word =
      text.substr(0, std::ranges::find_if(text, [](char c) { return c == ' ' || c == '\t'; }) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

std::optional<int> take_number(std::string_view& text) {
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc() ? std::optional<int>(number) : std::nullopt;
}

std::optional<std::string_view> take_between(std::string_view& text, char open, char close) {
  const size_t start = text.find(open);
  const size_t end = start == text.npos ? start : text.find(close, start + 1);
  if (end == text.npos) return std::nullopt;
  const std::string_view inside = text.substr(start + 1, end - start - 1);
  text.remove_prefix(end + 1);
  return inside;
}

std::optional<int> take_port(std::string_view& text) {
  std::string_view inside = text.starts_with('[') ? take_between(text, '[', ']').value_or("") : "";
  const std::optional<int> number = take_number(inside);
  return inside.empty() ? number : std::nullopt;
}

// A record's keys, the headings of `-g`, and the tool's own messages.
bool says_nothing(std::string_view line) {
  static constexpr std::array starts{
      "#",        "vendid=",      "devid=",    "sysimgguid=", "switchguid=", "caguid=", "rtguid=",
      "Chassis ", "Non-Chassis ", "Hostname:", "ibwarn:",     "src/",        "DR path "};
  return line.empty() || std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
}

class DumpReader {
 public:
  DumpReader(const std::string& text, const std::string& path) : lines_(text, path), subnet_{.path = path} {}

  Subnet read() {
    while (lines_.next()) read_line(lines_.text());
    if (subnet_.devices.empty())
      throw InputError({subnet_.path}, "there is no Switch or Ca record; give the output of plain `ibnetdiscover`");
    for (std::vector<PortLine>& ports : port_lines_) resolve_peers(ports);
    for (int device = 0; device < std::ssize(port_lines_); ++device)
      for (const PortLine& port : port_lines_[device]) subnet_.devices[device].ports.push_back(confirmed(device, port));
    return std::move(subnet_);
  }

 private:
  struct PortLine : Subnet::Port {
    std::string_view peer_id;
    int peer_port = 0;
    int line = 0;
  };

  [[noreturn]] void fail_at(const PortLine& port, const std::string& cause) const {
    throw InputError({subnet_.path, port.line}, cause);
  }

  void read_line(std::string_view line) {
    if (line.starts_with('[') && (!subnet_.devices.empty() || line.find('"') != line.npos)) return read_port(line);
    if (says_nothing(line)) return;
    const std::string_view kind = take_word(line);
    if (kind == "Switch" || kind == "Ca" || kind == "Rt") return read_heading(line, kind == "Ca");
    // A prompt or a title may come first.
    if (!subnet_.devices.empty() || line.find("\"S-") != line.npos || line.find("\"H-") != line.npos)
      lines_.fail(fmt::format("expected Switch, Ca, Rt or a port in brackets, but found '{:.40}'", kind));
  }

  void read_heading(std::string_view rest, bool is_adapter) {
    std::string_view ports = take_word(rest);
    const std::optional<std::string_view> id = take_between(rest, '"', '"');
    if (!take_number(ports) || !id || id->empty() || id->find_first_of("# \t") != id->npos)
      lines_.fail("a heading needs its number of ports and its id in quotes, as in: Ca 1 \"H-b0\" # \"cn00 mlx5_0\"");
    const size_t open = rest.find('"');
    const size_t close = rest.rfind('"');
    if (open != rest.npos && open == close) lines_.fail("the quote round the description is never closed");
    if (const auto [first, is_new] = numbers_.emplace(*id, subnet_.devices.size()); !is_new)
      lines_.fail(
          fmt::format("\"{}\" has a second record; its first is on line {}", *id, subnet_.devices[first->second].line));
    if (numbers_.size() > max_devices_of_subnet)
      lines_.fail(fmt::format("there are more than {} devices", max_devices_of_subnet));
    const std::string description(open == rest.npos ? "" : rest.substr(open + 1, close - open - 1));
    subnet_.devices.push_back({is_adapter, std::string(*id), description, lines_.where().line});
    port_lines_.emplace_back();
  }

  void read_port(std::string_view rest) {
    if (subnet_.devices.empty()) lines_.fail("this port has no Switch or Ca heading above it");
    const std::optional<int> number = take_port(rest);
    const std::optional<std::string_view> peer = take_between(rest, '"', '"');
    const std::optional<int> peer_port = take_port(rest);
    if (!number || !peer || !peer_port)
      lines_.fail("a port needs its number, its peer's id and that one's port, as in: [1] \"H-b0\"[1]");
    port_lines_.back().push_back(
        {{*number, 0, rate_in(rest.substr(rest.rfind('"') + 1))}, *peer, *peer_port, lines_.where().line});
  }

  Rate rate_in(std::string_view rest) const {
    for (std::string_view word; !(word = take_word(rest)).empty();) {
      std::string_view speed = word;
      const std::optional<int> lanes = take_number(speed);
      if (!lanes || (!speed.starts_with('x') && !speed.starts_with('X'))) continue;
      for (const auto& [name, gigabits] : lane_rates)
        if (speed.substr(1) == name && *lanes > 0) return gigabytes_per_second(*lanes * gigabits / 8);
      lines_.fail(fmt::format(
          "unknown rate '{:.40}'; it is the lanes, x, and SDR, DDR, QDR, FDR10, FDR, EDR, HDR, NDR or XDR", word));
    }
    lines_.fail("the port has no rate, such as 4xHDR, at the end of its line");
  }

  void resolve_peers(std::vector<PortLine>& ports) const {
    std::ranges::sort(ports, {}, [](const PortLine& port) { return std::pair(port.number, port.line); });
    if (const auto first = std::ranges::adjacent_find(ports, {}, &PortLine::number); first != ports.end())
      fail_at(first[1], fmt::format("port {} is also on line {}; is a heading missing?", first->number, first->line));
    for (PortLine& port : ports) {
      const auto peer = numbers_.find(port.peer_id);
      if (peer == numbers_.end())
        fail_at(port, fmt::format("the peer \"{:.40}\" has no record; is the file cut short?", port.peer_id));
      port.peer = peer->second;
    }
  }

  // Each cable is listed from both its ends.
  Subnet::Port confirmed(int device, const PortLine& port) {
    const std::vector<PortLine>& others = port_lines_[port.peer];
    const auto other = std::ranges::lower_bound(others, port.peer_port, {}, &PortLine::number);
    if (other == others.end() || other->number != port.peer_port)
      fail_at(port, fmt::format("the record of \"{}\" on line {} lacks port {}, the other end of this cable",
                                port.peer_id, subnet_.devices[port.peer].line, port.peer_port));
    if (other->peer != device || other->peer_port != port.number)
      fail_at(port, fmt::format("the other end of this cable, on line {}, leads elsewhere", other->line));
    if (other->rate != port.rate && !std::exchange(rates_differ_, true))
      subnet_.omit(fmt::format("where the ends of a cable differ in rate, as on lines {} and {}, the slower counts",
                               port.line, other->line));
    return {port.number, port.peer, std::min(port.rate, other->rate)};
  }

  TextLines lines_;
  Subnet subnet_;
  std::unordered_map<std::string_view, int> numbers_;  ///< of the devices, by id
  std::vector<std::vector<PortLine>> port_lines_;      ///< by device
  bool rates_differ_ = false;
};

}  // namespace

Subnet read_ibnetdiscover(const std::string& text, const std::string& path) { return DumpReader(text, path).read(); }

}  // namespace collsim
