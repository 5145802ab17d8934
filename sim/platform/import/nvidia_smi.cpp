#include <fmt/core.h>

#include <boost/pending/disjoint_sets.hpp>
#include <iterator>
#include <map>
#include <numeric>
#include <sstream>

#include "platform/import/inventory.hpp"

namespace collsim {
namespace {

constexpr int most_nvlinks_of_a_gpu = 18;
constexpr size_t max_columns = 256;

using Words = std::vector<std::string>;

// A terminal's underlining, and whatever is not printable ASCII, count as spaces.
Words words_of(std::string line) {
  bool in_escape = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool starts_escape = line[i] == '\x1b' || line.compare(i, 3, "[4m") == 0 || line.compare(i, 3, "[0m") == 0;
    const bool is_blank = in_escape || starts_escape || std::isprint(static_cast<unsigned char>(line[i])) == 0;
    in_escape = (in_escape || starts_escape) && line[i] != 'm';
    if (is_blank) line[i] = ' ';
  }
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool is_gpu(const std::string& name) { return name.size() > 3 && name.starts_with("GPU"); }

class MatrixReader {
 public:
  explicit MatrixReader(const std::string& path) : where_{path} {}

  NodeInventory read(const std::string& text) {
    std::istringstream lines(text);
    const char line_end = text.find('\n') == text.npos ? '\r' : '\n';
    for (std::string line; std::getline(lines, line, line_end);) {
      ++where_.line;
      const Words words = words_of(line);
      if (words.empty()) continue;
      if (!columns_.empty())
        read_row(words);
      else if (words[0] == "GPU0")
        read_header(words);
    }
    where_.line = 0;
    if (columns_.empty())
      fail(
          "this is neither an NCCL topology in XML, nor the output of `nvidia-smi topo -m` with its GPU0 heading, "
          "nor Slurm's topology, nor the output of plain `ibnetdiscover`");
    for (int gpu = 0; gpu < inventory_.devices; ++gpu)
      if (!has_row_[gpu]) fail(fmt::format("the matrix has no row for {}", columns_[gpu]));
    describe_nvlinks();
    describe_pcie();
    check_distances();
    if (inventory_.nics > 1)
      inventory_.assume("all NICs have one rate and carry collectives; delete any that serve storage");
    return inventory_;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(where_, cause); }

  void read_header(const Words& words) {
    if (words.size() > 1 && words[1] == "X") fail("the heading above this row is missing");
    columns_.assign(words.begin(), std::ranges::find_if(
                                       words, [](const std::string& word) { return word == "CPU" || word == "NUMA"; }));
    if (columns_.size() > max_columns) fail(fmt::format("the matrix has more than {} columns", max_columns));
    if (!std::ranges::is_partitioned(columns_, is_gpu)) fail("the GPUs' columns must come before the NICs'");
    inventory_.devices = static_cast<int>(std::ranges::count_if(columns_, is_gpu));
    inventory_.nics = static_cast<int>(columns_.size()) - inventory_.devices;
    nvlinks_.assign(inventory_.devices, std::vector<int>(inventory_.devices));
    has_row_.resize(columns_.size());
  }

  void read_row(const Words& words) {
    const int row = static_cast<int>(std::ranges::find(columns_, words[0]) - columns_.begin());
    if (row == std::ssize(columns_)) {
      if (std::ranges::count(words, "X") > 0 && words.size() > columns_.size())
        inventory_.omit(fmt::format("line {}: this row has no column, and is left out", where_.line));
      return;
    }
    if (has_row_[row]) fail(fmt::format("{} appears again; a file holds one node's matrix", words[0]));
    if (words.size() <= columns_.size())
      fail(fmt::format("the row has {} cells, but there are {} columns", words.size() - 1, columns_.size()));
    for (int column = 0; column < std::ssize(columns_); ++column) read_cell(row, column, words[column + 1]);
    has_row_[row] = true;
    // NVLink hides what else lies between two GPUs, but the cores near them show their socket.
    if (words.size() > columns_.size() + 1 && words[columns_.size() + 1] != "N/A")
      sockets_.union_set(row, first_near_cores_.try_emplace(words[columns_.size() + 1], row).first->second);
  }

  void read_cell(int row, int column, const std::string& cell) {
    if ((cell == "X") != (row == column))
      fail(fmt::format("the row has '{}' under {}, but X belongs on the diagonal alone", cell, columns_[column]));
    cells_[{row, column}] = cell;
    if (cell.starts_with("NV") && std::max(row, column) < inventory_.devices) {
      nvlinks_[row][column] = as::integer(1, 1000).parse(Value::scalar(cell.substr(2), where_));
    } else if (cell == "PIX" || cell == "PXB") {
      if (cell == "PIX") bridges_.union_set(row, column);
      switches_.union_set(row, column);
      sockets_.union_set(row, column);
    } else if (cell == "PHB" || cell == "NODE") {
      sockets_.union_set(row, column);
    } else if (cell != "X" && cell != "SYS" && cell != "SOC") {
      fail(fmt::format("'{}' under {} is none of NV#, PIX, PXB, PHB, NODE and SYS", cell, columns_[column]));
    }
    if (std::max(row, column) < inventory_.devices && has_row_[column] &&
        nvlinks_[row][column] != nvlinks_[column][row])
      fail(fmt::format("{} and {} disagree on the NVLinks between them", columns_[row], columns_[column]));
  }

  // Behind a switch every pair shows all of a GPU's links, so that a row adds up to more than any GPU has.
  void describe_nvlinks() {
    inventory_.lists_links = true;
    const auto peers_in = [](const std::vector<int>& row) {
      return static_cast<int>(std::ranges::count_if(row, [](int links) { return links > 0; }));
    };
    int most_links = 0;
    int most_peers = 0;
    for (const std::vector<int>& row : nvlinks_) {
      most_links = std::max(most_links, std::reduce(row.begin(), row.end()));
      most_peers = std::max(most_peers, peers_in(row));
    }
    if (most_links == 0) return;
    inventory_.assume(
        "NV# hides the PCIe between two GPUs, so their NICs and cores tell which switch and socket they share");
    const bool is_switched = most_links > most_nvlinks_of_a_gpu;
    if (is_switched && peers_in(nvlinks_[0]) == inventory_.devices - 1) {
      inventory_.assume("the GPUs are on a switch, since each shows more NVLinks in all than a GPU has");
      std::set<int> counts;
      for (int gpu = 1; gpu < inventory_.devices; ++gpu)
        counts.insert(nvlinks_[gpu].begin(), nvlinks_[gpu].begin() + gpu);
      inventory_.set_switch_links(counts);
      return;
    }
    inventory_.mesh = nvlinks_;
    if (!is_switched) return inventory_.assume("NV# counts a pair's own links, and not those to a switch");
    inventory_.assume("in each island of NVLink, a GPU's links are divided among its peers");
    for (std::vector<int>& row : inventory_.mesh)
      for (int& links : row) links = static_cast<int>(ceil_div(links, most_peers));
  }

  // Parts that are PIX to each other, and PXB to more, have a switch below the common one.
  void describe_pcie() {
    const int parts = static_cast<int>(columns_.size());
    std::map<size_t, int> on_switch;
    std::map<size_t, int> on_bridge;
    for (int part = 0; part < parts; ++part) {
      ++on_switch[switches_.find_set(part)];
      ++on_bridge[bridges_.find_set(part)];
    }
    std::map<size_t, int> socket_numbers;
    std::map<std::tuple<int, size_t, size_t>, int> branches;
    const auto branch_at = [&](size_t top, size_t bridge, const PcieBranch& if_new) {
      const auto [entry, is_new] = branches.try_emplace({if_new.socket, top, bridge}, branches.size());
      if (is_new) inventory_.tree.push_back(if_new);
      return entry->second;
    };
    for (int part = 0; part < parts; ++part) {
      const int socket = socket_numbers.try_emplace(sockets_.find_set(part), socket_numbers.size()).first->second;
      const size_t top = switches_.find_set(part);
      const size_t bridge = bridges_.find_set(part);
      const bool has_switch = on_switch[top] > 1;
      int index = branch_at(has_switch ? top : max_columns, max_columns, {socket, has_switch});
      if (on_bridge[bridge] > 1 && on_bridge[bridge] < on_switch[top])
        index = branch_at(top, bridge, {.socket = socket, .parent = index});
      PcieBranch& branch = inventory_.tree[index];
      part < inventory_.devices ? branch.devices.push_back(part) : branch.nics.push_back(part - inventory_.devices);
    }
  }

  // Other cells, or the cores, may have put two parts closer than their own cell says.
  void check_distances() {
    for (const auto& [pair, cell] : cells_) {
      const auto share = [&, &pair = pair](auto& sets) {
        return sets.find_set(pair.first) == sets.find_set(pair.second);
      };
      const bool is_closer =
          cell == "SYS" || cell == "SOC" ? share(sockets_) : (cell == "PHB" || cell == "NODE") && share(switches_);
      if (is_closer)
        return inventory_.omit(fmt::format("{} and {} are {} apart, but the rest of the matrix puts them closer",
                                           columns_[pair.first], columns_[pair.second], cell));
    }
  }

  Location where_;
  NodeInventory inventory_;
  Words columns_;
  std::vector<bool> has_row_;
  std::vector<std::vector<int>> nvlinks_;
  std::map<std::pair<int, int>, std::string> cells_;
  boost::disjoint_sets_with_storage<> bridges_{max_columns};
  boost::disjoint_sets_with_storage<> switches_{max_columns};
  boost::disjoint_sets_with_storage<> sockets_{max_columns};
  std::map<std::string, int> first_near_cores_;
};

}  // namespace

NodeInventory read_nvidia_smi(const std::string& text, const std::string& path) {
  return MatrixReader(path).read(text);
}

}  // namespace collsim
