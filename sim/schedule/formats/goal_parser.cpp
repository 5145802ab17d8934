#include "schedule/formats/goal_parser.hpp"

#include <fmt/core.h>

#include <charconv>
#include <deque>
#include <map>

#include "core/text.hpp"

namespace collsim::goal {
namespace {

constexpr std::array<std::string_view, 3> verbs{"send", "recv", "calc"};
constexpr int64_t max_bytes = int64_t{1} << 36;
constexpr int64_t max_nanoseconds = 1'000'000'000'000'000;
constexpr int units = 256;  // the cpus or nics that LogGOPSim tells apart

struct Word {
  std::string_view text;  ///< empty at the end of the file
  int line = 0;
};

// The words of a file, without its comments. Spaces are optional, so the parser may take only the front of a word.
class Words {
 public:
  Words(std::string_view text, const std::string& path) : rest_(without_bom(text)), path_(path) {}

  Word peek(size_t distance = 0) {
    while (ahead_.size() <= distance) ahead_.push_back(scan());
    return ahead_[distance];
  }

  Word take() {
    const Word word = peek();
    ahead_.pop_front();
    return word;
  }

  void expect(std::string_view text) {
    if (!take_keyword(text)) fail_expecting(peek(), fmt::format("'{}'", text));
  }

  Word take_front(size_t length) {
    const Word front{peek().text.substr(0, length), peek().line};
    ahead_.front().text.remove_prefix(length);
    if (ahead_.front().text.empty()) ahead_.pop_front();
    return front;
  }

  bool take_keyword(std::string_view keyword) {
    if (!starts_with_keyword(peek().text, keyword)) return false;
    take_front(keyword.size());
    return true;
  }

  int64_t number(const char* what, int64_t least, int64_t most, std::string_view unit = "") {
    const Word word = peek();
    const std::optional<int64_t> value = take_number<int64_t>(unit);
    if (!value || *value < least || *value > most)
      fail_expecting(word, fmt::format("{} from {}{} to {}{}", what, least, unit, most, unit));
    return *value;
  }

  uint64_t wide_number(const char* what) {
    const std::optional<uint64_t> value = take_number<uint64_t>("");
    if (!value) fail_expecting(peek(), fmt::format("{} from 0 to 2^64 - 1", what));
    return *value;
  }

  [[noreturn]] void fail(int line, const std::string& cause) const { throw InputError({path_, line}, cause); }
  [[noreturn]] void fail_expecting(const Word& word, const std::string& expected) const {
    if (word.text.find('\0') != word.text.npos) fail(word.line, "the file is not text in UTF-8");
    if (word.text.find("\u00a0") != word.text.npos) fail(word.line, "this line has a no-break space; type a plain one");
    fail(word.line, fmt::format("expected {}, but found {}", expected,
                                word.text.empty() ? "the end of the file" : fmt::format("'{:.40}'", word.text)));
  }

 private:
  static bool starts_with_keyword(std::string_view word, std::string_view keyword) {
    return word.starts_with(keyword) &&
           (word == keyword || std::string_view("-0123456789").find(word[keyword.size()]) != word.npos);
  }

  template <class Number>
  std::optional<Number> take_number(std::string_view unit) {
    const std::string_view word = peek().text;
    Number value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc()) return std::nullopt;
    if (!unit.empty() && end == word.data() + word.size())
      take();  // the unit stands apart
    else if (!unit.empty())
      take_front(end - word.data());
    std::string_view rest = unit.empty() ? word.substr(end - word.data()) : peek().text;
    if (lower_case(rest.substr(0, unit.size())) != unit) return std::nullopt;
    rest.remove_prefix(unit.size());
    const auto follows = [&](const char* keyword) { return starts_with_keyword(rest, keyword); };
    if (!rest.empty() && std::ranges::none_of(std::array{"to", "from", "tag", "cpu", "nic", "rank"}, follows))
      return std::nullopt;
    take_front(peek().text.size() - rest.size());
    return value;
  }

  std::string_view cut(size_t length) {
    const std::string_view front = rest_.substr(0, length);
    rest_.remove_prefix(front.size());
    line_ += static_cast<int>(std::ranges::count(front, '\n'));
    return front;
  }

  Word scan() {
    for (cut(rest_.find_first_not_of(" \t\r\n")); rest_.starts_with("//") || rest_.starts_with("/*");
         cut(rest_.find_first_not_of(" \t\r\n"))) {
      const bool is_block = rest_.starts_with("/*");
      const size_t end = is_block ? rest_.find("*/", 2) : rest_.find_first_of("\r\n");
      if (is_block && end == rest_.npos) fail(line_, "this comment never ends");
      cut(is_block ? end + 2 : end);
    }
    return {cut(std::max<size_t>(1, rest_.find_first_of(" \t\r\n:{}/"))), line_};
  }

  std::string_view rest_;
  const std::string& path_;
  int line_ = 1;
  std::deque<Word> ahead_;
};

class Parser {
 public:
  Parser(const std::string& text, const std::string& path) : words_(text, path) {}

  Text read() {
    words_.expect("num_ranks");
    text_.ranks = static_cast<int>(words_.number("a number of ranks", 1, max_ranks));
    for (Rank rank = 0; rank < text_.ranks; ++rank) {
      if (words_.peek().text.empty()) words_.fail_expecting(words_.peek(), fmt::format("the block of rank {}", rank));
      words_.expect("rank");
      if (const Word number = words_.take(); number.text != std::to_string(rank))
        words_.fail_expecting(number, fmt::format("'{}'", rank));
      read_block(rank);
    }
    if (!words_.peek().text.empty())
      words_.fail_expecting(words_.peek(), fmt::format("the end of the file after {} ranks", text_.ranks));
    return std::move(text_);
  }

 private:
  bool at_label() { return words_.peek(1).text == ":"; }

  // The length of the label before "requires" or "irequires"; 0 if no dependency starts here.
  size_t waiter_length() {
    const std::string_view word = words_.peek().text;
    const std::string_view next = words_.peek(1).text;
    if (next.starts_with("requires") || next.starts_with("irequires")) return word.size();
    const size_t verb = std::min(word.find("irequires"), word.find("requires"));
    return verb == word.npos || at_label() ? 0 : verb;
  }

  void read_block(Rank rank) {
    std::map<std::string_view, size_t> labelled;
    std::vector<std::array<Word, 3>> dependencies;
    wide_cpus_.clear();
    for (words_.expect("{"); words_.peek().text != "}";) {
      if (const size_t length = waiter_length(); length > 0) {
        const Word waiter = words_.take_front(length);
        const Word how = words_.take_front(words_.peek().text.find('s') + 1);
        dependencies.push_back({waiter, how, words_.take()});
        continue;
      }
      Statement statement{.rank = rank, .line = words_.peek().line};
      if (at_label()) {
        if (!labelled.try_emplace(words_.peek().text, text_.statements.size()).second)
          words_.fail(statement.line, fmt::format("label '{}' is repeated", words_.peek().text));
        statement.label = words_.take().text;
        words_.take();
      }
      read_statement(statement);
      text_.statements.push_back(std::move(statement));
    }
    words_.take();

    const auto find = [&](const Word& label) {
      if (!labelled.contains(label.text)) words_.fail_expecting(label, fmt::format("a label of rank {}", rank));
      return labelled[label.text];
    };
    for (const auto& [waiter, how, awaited] : dependencies)
      text_.statements[find(awaited)].waiters.push_back({find(waiter), how.text == "irequires"});
  }

  void read_statement(Statement& statement) {
    const auto* known = std::ranges::find_if(verbs, [&](std::string_view verb) { return words_.take_keyword(verb); });
    if (known == verbs.end()) words_.fail_expecting(words_.peek(), "send, recv, calc, 'A requires B' or '}'");
    statement.verb = static_cast<Statement::Verb>(known - verbs.begin());
    const bool transfers = statement.verb != Statement::Verb::calc;
    const int least = statement.verb == Statement::Verb::recv ? any : 0;
    statement.amount =
        transfers ? words_.number("a size", 0, max_bytes, "b") : words_.number("nanoseconds", 0, max_nanoseconds);
    if (transfers) {
      words_.expect(statement.verb == Statement::Verb::send ? "to" : "from");
      statement.peer = static_cast<Rank>(words_.number("a rank", least, text_.ranks - 1));
    }
    if (transfers && at_option("tag"))
      statement.tag = least == any && words_.peek().text.starts_with('-')
                          ? words_.number("a tag", any, std::numeric_limits<int64_t>::max())
                          : static_cast<int64_t>(words_.wide_number("a tag"));
    if (at_option("cpu")) statement.cpu = lane_of(words_.wide_number("a cpu"));
    if (transfers && at_option("nic")) statement.nic = static_cast<int>(words_.wide_number("a nic") % units);
  }

  bool at_option(std::string_view name) { return !at_label() && waiter_length() == 0 && words_.take_keyword(name); }

  // A generator takes a new cpu for each stream, which must not queue behind another.
  int lane_of(uint64_t cpu) {
    if (cpu < units) return static_cast<int>(cpu);
    return wide_cpus_.try_emplace(cpu, units + wide_cpus_.size()).first->second;
  }

  Words words_;
  Text text_;
  std::map<uint64_t, int> wide_cpus_;  ///< of the rank that is being read
};

}  // namespace

std::string Statement::name() const {
  return fmt::format("rank {}'s {}{} (line {})", rank, verbs[static_cast<size_t>(verb)],
                     label.empty() ? "" : " '" + label + "'", line);
}

Text parse(const std::string& text, const std::string& path) { return Parser(text, path).read(); }

}  // namespace collsim::goal
