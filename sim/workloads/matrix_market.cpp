#include "workloads/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "core/files.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "platform/import/text_lines.hpp"

namespace collsim {
namespace {

class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const Value& name) : path_(path_named_by(name)), text_(read_file(path_, name.where)) {
    read_banner();
    read_sizes();
  }

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  bool is_mirrored() const { return symmetry_ != "general"; }
  [[noreturn]] void fail(const std::string& cause) const { lines_.fail(cause); }

  /// Calls `visit(row, column, value)` for each entry that the file stores. Of a complex one it gives the modulus.
  template <class Visit>
  void for_each_entry(Visit visit) {
    const size_t indices = is_coordinate_ ? 2 : 0;
    // An array goes column by column, and a mirrored one holds only the lower triangle.
    const auto top_of = [&](int column) { return is_mirrored() ? column + (is_skew() ? 1 : 0) : 0; };
    int row = top_of(0);
    int column = 0;
    for (int64_t read = 0; read < entries_; ++read) {
      if (!next_line()) fail(fmt::format("the file ends after {} of its {} entries", read, entries_));
      if (words_.size() != indices + numbers_)
        fail(fmt::format("an entry of this file has {} numbers, and this line has {}", indices + numbers_,
                         words_.size()));
      const double value = numbers_ == 0   ? 1
                           : numbers_ == 1 ? number_at(indices)
                                           : std::hypot(number_at(indices), number_at(indices + 1));
      if (is_coordinate_) {
        row = static_cast<int>(integer_at(0, "a row", 1, rows_)) - 1;
        column = static_cast<int>(integer_at(1, "a column", 1, columns_)) - 1;
      }
      visit(row, column, value);
      if (!is_coordinate_ && ++row == rows_) row = top_of(++column);
    }
    if (next_line()) fail(fmt::format("the file has more than the {} entries that it announces", entries_));
  }

 private:
  bool is_skew() const { return symmetry_ == "skew-symmetric"; }

  void split_line() {
    words_.clear();
    for (std::string_view rest = lines_.text(); !rest.empty(); rest = trimmed(rest.substr(words_.back().size())))
      words_.push_back(rest.substr(0, rest.find_first_of(blanks)));
  }

  // Passes over comments and empty lines.
  bool next_line() {
    while (lines_.next()) {
      if (lines_.text().empty() || lines_.text().starts_with('%')) continue;
      split_line();
      return true;
    }
    return false;
  }

  std::string banner_word(size_t place, const char* what, const std::vector<std::string>& valid) const {
    std::string word = lower_case(words_[place]);
    if (std::ranges::count(valid, word) == 0)
      fail(fmt::format("unknown {} '{}'; {}", what, word, suggestion(word, valid)));
    return word;
  }

  void read_banner() {
    if (text_.find('\0') != std::string::npos)
      throw InputError({path_}, "this is not UTF-8 text; unpack it, or save it as a Matrix Market file");
    while (lines_.next() && lines_.text().empty()) continue;
    split_line();
    if (words_.size() != 5 || lower_case(words_[0]) != "%%matrixmarket")
      fail("a Matrix Market file starts with a line such as '%%MatrixMarket matrix coordinate real general'");
    banner_word(1, "object", {"matrix"});
    is_coordinate_ = banner_word(2, "format", {"coordinate", "array"}) == "coordinate";
    const std::string field = banner_word(3, "field", {"real", "double", "integer", "complex", "pattern"});
    symmetry_ = banner_word(4, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
    numbers_ = field == "pattern" ? 0 : field == "complex" ? 2 : 1;
    if (numbers_ == 0 && !is_coordinate_) fail("an array lists values, so its field cannot be 'pattern'");
  }

  void read_sizes() {
    if (!next_line() || words_.size() != (is_coordinate_ ? 3U : 2U))
      fail(is_coordinate_ ? "expected the numbers of rows, columns and entries"
                          : "expected the numbers of rows and columns");
    constexpr int longest_side = std::numeric_limits<int>::max() - 1;
    rows_ = static_cast<int>(integer_at(0, "a number of rows", 1, longest_side));
    columns_ = static_cast<int>(integer_at(1, "a number of columns", 1, longest_side));
    if (is_mirrored() && rows_ != columns_)
      fail(fmt::format("a {} matrix is square, and this one is {} x {}", symmetry_, rows_, columns_));
    const int64_t all = int64_t{rows_} * columns_;
    entries_ = is_coordinate_  ? integer_at(2, "a number of entries", 0, max_file_size.value())
               : is_mirrored() ? (all + (is_skew() ? -rows_ : rows_)) / 2
                               : all;
  }

  int64_t integer_at(size_t place, const char* what, int64_t least, int64_t most) const {
    const std::string_view word = words_[place];
    const std::optional<int64_t> number = whole_word_as<int64_t>(word);
    if (!number || *number < least || *number > most)
      fail(fmt::format("expected {} from {} to {}, but found '{}'", what, least, most, word));
    return *number;
  }

  // Fortran writes +1.0D-3. A number that is too small or too large for a double is still not zero.
  double number_at(size_t place) const {
    std::string word = lower_case(words_[place].substr(words_[place].starts_with('+') ? 1 : 0));
    std::ranges::replace(word, 'd', 'e');
    double number = std::numeric_limits<double>::min();
    const auto [rest, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error == std::errc::invalid_argument || rest != word.data() + word.size())
      fail(fmt::format("expected a number such as 1.5, but found '{}'", words_[place]));
    return number;
  }

  const std::string path_;
  const std::string text_;
  TextLines lines_{text_, path_};
  std::vector<std::string_view> words_;  ///< of the current line
  bool is_coordinate_ = true;
  size_t numbers_ = 0;  ///< in an entry's value
  std::string symmetry_;
  int rows_ = 0;
  int columns_ = 0;
  int64_t entries_ = 0;
};

}  // namespace

SparseMatrix read_sparse_matrix(const Value& name) {
  MatrixMarketReader reader(name);
  SparseMatrix matrix{reader.rows(), reader.columns()};
  reader.for_each_entry([&](int row, int column, double value) {
    if (value == 0) return;
    matrix.entries.emplace_back(row, column);
    if (reader.is_mirrored() && row != column) matrix.entries.emplace_back(column, row);
  });
  return matrix;
}

std::vector<Count> read_size_vector(const Value& name, Count most) {
  MatrixMarketReader reader(name);
  if (std::min(reader.rows(), reader.columns()) > 1)
    reader.fail(fmt::format("sizes are one row or one column, and this is {} x {}", reader.rows(), reader.columns()));
  std::vector<Count> sizes;
  reader.for_each_entry([&](int row, int column, double value) {
    if (row + column != std::ssize(sizes)) reader.fail(fmt::format("expected size number {}", sizes.size() + 1));
    if (!(1 <= value && value <= static_cast<double>(most)) || value != std::floor(value))
      reader.fail(fmt::format("a tile's size is a whole number from 1 to {}, and this is {}", most, value));
    sizes.push_back(static_cast<Count>(value));
  });
  if (const int length = std::max(reader.rows(), reader.columns()); std::ssize(sizes) != length)
    reader.fail(fmt::format("the file gives {} of its {} sizes", sizes.size(), length));
  return sizes;
}

}  // namespace collsim
