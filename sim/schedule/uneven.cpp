#include "schedule/uneven.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "core/files.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "schedule/limits.hpp"

namespace collsim {
namespace {

constexpr int most_ranks = 8192;  // whose blocks take 1 GiB to list
constexpr Bytes largest_buffer = 16 * 1024_GiB;

using Matrix = std::vector<std::vector<Count>>;  // [from][to]

struct Row {
  int line = 0;
  std::vector<std::string> cells;
};

bool is_number(const std::string& cell) {
  return !cell.empty() && std::string_view("0123456789+-.").find(cell[0]) != std::string_view::npos;
}

// A spreadsheet may write the number of a rank as 2.0 or 2E+00.
bool is_rank_number(const std::string& cell, size_t rank) {
  return whole_word_as<double>(cell) == static_cast<double>(rank);
}

// A space as the separator stands for any run of blanks.
std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : line) {
    const bool blank = c == ' ' || c == '\t';
    if (c == '"') {
      quoted = !quoted;
    } else if (!quoted && (separator == ' ' ? blank : c == separator)) {
      if (separator != ' ' || !cells.back().empty()) cells.emplace_back();
    } else if (!blank || !cells.back().empty()) {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell.erase(cell.find_last_not_of(" \t") + 1);
  return cells;
}

// The last line shows the separator best, since a title may hold any.
std::vector<Row> rows_of(std::string_view text) {
  std::vector<std::pair<int, std::string_view>> lines;
  int line_number = 0;
  for (const std::string_view line : raw_lines(without_bom(text))) {
    ++line_number;
    // Only a whole line is a comment, or a spreadsheet's #N/A would pass for an empty cell.
    if (!line.starts_with('#') && line.find_first_not_of(" \t,;\"\x1a") != std::string_view::npos)
      lines.emplace_back(line_number, line);
  }
  char separator = ' ';
  for (const char candidate : {',', '\t', ';'})
    if (!lines.empty() && cells_of(lines.back().second, candidate).size() > 1) separator = candidate;
  std::vector<Row> rows;
  rows.reserve(lines.size());
  for (const auto& [number, line] : lines) rows.push_back({number, cells_of(line, separator)});
  return rows;
}

size_t filled_length(const Row& row) {
  size_t length = row.cells.size();
  while (length > 0 && row.cells[length - 1].empty()) --length;
  return length;
}

// Words alone, or the numbers of as many ranks as there are rows below it.
bool is_heading(const Row& row, size_t rows_below) {
  std::vector<std::string> numbers;
  std::ranges::copy_if(row.cells, std::back_inserter(numbers), is_number);
  if (numbers.empty()) return true;
  for (size_t i = 0; i < numbers.size(); ++i)
    if (!is_rank_number(numbers[i], i + (is_rank_number(numbers[0], 1) ? 1 : 0))) return false;
  return numbers.size() == rows_below;
}

// A pivot table sorts labels as text, which puts gpu10 before gpu2. Labels that do not number all ranks, as most host
// names do not, say nothing of the order.
void require_rank_order(const std::vector<Value>& labels) {
  std::vector<size_t> numbers;
  for (const Value& label : labels) {
    const std::string_view digits = std::string_view(label.text).substr(label.text.find_last_not_of("0123456789") + 1);
    if (std::from_chars(digits.begin(), digits.end(), numbers.emplace_back()).ec != std::errc()) return;
  }
  const auto misplaced = std::ranges::is_sorted_until(numbers);
  if (misplaced == numbers.end()) return;
  const std::set<size_t> distinct(numbers.begin(), numbers.end());
  const size_t lowest = *distinct.begin();
  if (distinct.size() != labels.size() || lowest > 1 || *distinct.rbegin() - lowest >= labels.size()) return;
  const auto label = labels.begin() + (misplaced - numbers.begin());
  throw InputError(label->where, fmt::format("'{}' comes after '{}'; put rows and columns in rank order, or remove the "
                                             "labels if they do not number the ranks",
                                             label->text, std::prev(label)->text));
}

// The last cells of a heading, which stand above the blocks whether or not the corner has a cell.
std::vector<Value> column_labels(const Row& heading, size_t ranks, const std::string& path) {
  std::vector<Value> labels;
  if (const size_t length = filled_length(heading); length >= ranks)
    for (size_t i = length - ranks; i < length; ++i)
      labels.push_back(Value::scalar(heading.cells[i], {path, heading.line}));
  return labels;
}

Count read_block(const Value& cell, MatrixUnit unit, const Call& call) {
  const std::string& text = cell.text;
  if (text.empty()) return 0;
  const bool is_bare = std::isdigit(static_cast<unsigned char>(text.back())) != 0;
  if (const size_t point = text.find('.'); is_bare && point <= 3 && point + 4 == text.size() && text[0] != '0')
    cell.fail(fmt::format("the point in '{}' may separate thousands; write the number without it", text));
  Count count = 0;
  if (is_bare && unit == MatrixUnit::elements) {
    count = as::count().parse(cell);
  } else {
    const Bytes size = parse_size(cell);
    count = size / call.element;
    if (call.element * count != size)
      cell.fail(fmt::format("{} bytes are no whole number of {}-byte elements", size.value(), call.element.value()));
  }
  if (count > largest_buffer / call.element / call.ranks)
    cell.fail(
        fmt::format("a block among {} ranks may hold at most {}", call.ranks, to_string(largest_buffer / call.ranks)));
  return count;
}

Matrix read_matrix(const Value& name, MatrixUnit unit, const Call& call) {
  const std::string path = path_named_by(name);
  const std::string text = read_file(path, name.where);
  if (text.find('\0') != std::string::npos) throw InputError({path}, "this is not UTF-8 text; save it as CSV");
  std::vector<Row> rows = rows_of(text);
  const auto ranks = static_cast<size_t>(call.ranks);
  size_t headings = 0;
  for (; headings < rows.size() && is_heading(rows[headings], rows.size() - headings - 1); ++headings)
    require_rank_order(column_labels(rows[headings], ranks, path));
  rows.erase(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(headings));
  if (rows.size() != ranks)
    throw InputError(
        {path, rows.empty() ? 0 : rows[std::min(ranks, rows.size() - 1)].line},
        fmt::format("the matrix has {} rows, but the job has {} ranks; {}", rows.size(), ranks,
                    rows.empty()
                        ? "no line holds its numbers"
                        : fmt::format("its rows are those from line {} on that do not start with #", rows[0].line)));

  // A first column holds labels if it has words, or if it is one too many and numbers the rows.
  const auto is_labelled = [&](const Row& row) {
    const std::string& label = row.cells[0];
    const size_t number = &row - rows.data() + (is_rank_number(rows[0].cells[0], 1) ? 1 : 0);
    return (!label.empty() && !is_number(label)) ||
           (filled_length(rows[0]) > ranks && (label.empty() || is_rank_number(label, number)));
  };
  const size_t first = std::ranges::all_of(rows, is_labelled) ? 1 : 0;
  Matrix matrix;
  std::vector<Value> row_labels;
  for (const Row& row : rows) {
    if (first == 1) row_labels.push_back(Value::scalar(row.cells[0], {path, row.line}));
    if (row.cells.size() < first + ranks || filled_length(row) > first + ranks)
      throw InputError({path, row.line}, fmt::format("this row has {} blocks, but the job has {} ranks",
                                                     filled_length(row) - first, ranks));
    matrix.emplace_back();
    for (size_t to = 0; to < ranks; ++to) {
      Value cell = Value::scalar(row.cells[first + to], {path, row.line});
      cell.key = fmt::format("the block for rank {}", to);
      matrix.back().push_back(read_block(cell, unit, call));
    }
  }
  require_rank_order(row_labels);
  return matrix;
}

// The k-th most popular rank draws a share of 1 / k^skew of the call's elements, as a mixture's experts draw tokens.
class ZipfShares {
 public:
  ZipfShares(double skew, const Call& call, uint64_t seed)
      : seed_(seed), total_(call.count * call.ranks), by_popularity_(call.ranks), shares_up_to_(call.ranks) {
    std::iota(by_popularity_.begin(), by_popularity_.end(), 0);
    std::ranges::sort(by_popularity_, {}, [&](Rank rank) { return mix(mix(seed, 0), rank); });
    double all_shares = 0;
    for (int k = 0; k < call.ranks; ++k) shares_up_to_[k] = all_shares += std::pow(k + 1, -skew);
  }

  // Each dealer rounds at a point of its own, so that shares below one element are not all lost.
  std::vector<Count> dealt_by(Rank dealer) const {
    std::vector<Count> counts(by_popularity_.size());
    Count dealt = 0;
    for (size_t k = 0; k < counts.size(); ++k) {
      const double due =
          static_cast<double>(total_) / shares_up_to_.back() * shares_up_to_[k] + uniform(mix(seed_, 1), dealer);
      const Count up_to = k + 1 == counts.size() ? total_ : std::min(total_, static_cast<Count>(due));
      counts[by_popularity_[k]] = up_to - dealt;
      dealt = up_to;
    }
    return counts;
  }

 private:
  uint64_t seed_;
  Count total_;
  std::vector<Rank> by_popularity_;
  std::vector<double> shares_up_to_;
};

Matrix skewed_matrix(double skew, const Call& call, uint64_t seed) {
  const ZipfShares shares(skew, call, seed);
  Matrix matrix(call.ranks);
  for (Rank from = 0; from < call.ranks; ++from) matrix[from] = shares.dealt_by(from);
  return matrix;
}

void require_blocks_fit(const Call& call, const Value& given) {
  if (call.ranks > most_ranks) given.fail(fmt::format("uneven blocks are for at most {} ranks", most_ranks));
  with_remedy("use fewer ranks", [&] { require_operations_fit(1.0 * call.ranks * call.ranks); });
}

void set_blocks(Call& call, UnevenBlocks blocks) {
  call.uneven = std::make_shared<UnevenBlocks>(std::move(blocks));
  call.count = nominal_size(call) / call.element / call.ranks;
}

// Checks a value at once, and keeps it with its place for the errors that depend on the call.
template <class T>
Type<Value> kept(const Type<T>& type) {
  return {type.description, [type](const Value& value) {
            type.parse(value);
            return value;
          }};
}

}  // namespace

void UnevenTraffic::declare(Keys& keys) {
  keys.add("alltoall.matrix", matrix, kept(as::text()), "A file of block sizes, with a row for each sender");
  keys.add("alltoall.unit", unit, as::choice<MatrixUnit>("unit"), "What a bare number in the matrix counts");
  keys.add("alltoall.skew", skew, kept(as::number(0, 10)), "The Zipf exponent of the receivers' shares; 0 is even");
}

void UnevenTraffic::apply(Call& call, uint64_t seed) const {
  if (!matrix && !skew) return;
  const Value& given = matrix ? *matrix : *skew;
  if (matrix && skew) skew->fail("give 'matrix' or 'skew', not both");
  if (!call.definition().has_block_per_pair())
    given.fail("uneven blocks are for alltoall, not for " + name_of(call.collective));
  require_blocks_fit(call, given);
  set_blocks(call,
             uneven_blocks(matrix ? read_matrix(*matrix, unit, call) : skewed_matrix(parse_number(*skew), call, seed)));
}

void RankCounts::declare(Keys& keys) {
  keys.add("counts", listed, as::list_of(as::count()), "The elements of each rank's block, in place of a size");
  keys.add("skew", skew, as::number(0, 10), "The Zipf exponent by which the ranks share the size; 0 is even");
}

void RankCounts::apply(Call& call, uint64_t seed, const Value& given) const {
  if (!is_given()) return;
  if (skew && !listed.empty()) given.fail("give 'counts' or 'skew', not both");
  if (skew && !(*skew >= 0)) given.fail("the skew is below 0");
  if (!call.definition().takes_counts)
    given.fail(
        fmt::format("the blocks of {} are all of one length; those of allgatherv, gatherv, scatterv and "
                    "alltoallv may differ",
                    name_of(call.collective)));
  if (!skew && std::ssize(listed) != call.ranks)
    given.fail(fmt::format("{} counts are listed for {} ranks", listed.size(), call.ranks));
  const Bytes largest_block = largest_buffer / call.ranks;
  if (std::ranges::any_of(listed, [&](Count count) { return count < 0 || count > largest_block / call.element; }))
    given.fail(fmt::format("a block among {} ranks may hold from 0 B to {}", call.ranks, to_string(largest_block)));
  if (!call.definition().has_block_per_pair())
    return set_blocks(call, {.by_rank = Blocks(skew ? ZipfShares(*skew, call, seed).dealt_by(0) : listed)});
  require_blocks_fit(call, given);
  set_blocks(call, uneven_blocks(skew ? skewed_matrix(*skew, call, seed) : Matrix(call.ranks, listed)));
}

UnevenBlocks uneven_blocks(const std::vector<std::vector<Count>>& matrix) {
  UnevenBlocks blocks;
  std::vector<Count> column(matrix.size());
  for (size_t rank = 0; rank < matrix.size(); ++rank) {
    for (size_t from = 0; from < matrix.size(); ++from) column[from] = matrix[from][rank];
    blocks.sent.emplace_back(matrix[rank]);
    blocks.received.emplace_back(column);
  }
  return blocks;
}

Bytes nominal_size(const Call& call) {
  if (!call.uneven || call.uneven->by_rank) return call.size();
  Count total = 0;
  for (Rank rank = 0; rank < call.ranks; ++rank) total += call.input_count(rank);
  return call.element * (total / call.ranks);
}

}  // namespace collsim
