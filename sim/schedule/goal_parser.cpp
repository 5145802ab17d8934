#include "schedule/goal_parser.hpp"

#include <fmt/core.h>

#include <charconv>
#include <deque>
#include <map>

namespace collsim::goal {
namespace {

constexpr std::array<std::string_view, 3> verbs{"send", "recv", "calc"};
constexpr int64_t max_bytes = int64_t{1} << 36;
constexpr int64_t max_nanoseconds = 1'000'000'000'000'000;
constexpr int64_t max_tag = 0xffff'ffff;
constexpr int max_unit = 255;  // of a cpu or a nic

struct Word {
  std::string_view text;  ///< empty at the end of the file
  int line = 0;
};

// The words of a file, without its comments.
class Words {
 public:
  Words(std::string_view text, const std::string& path) : rest_(text), path_(path) {
    if (rest_.starts_with("\ufeff")) rest_.remove_prefix(3);
  }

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
    if (const Word word = take(); word.text != text) fail_expecting(word, fmt::format("'{}'", text));
  }

  int64_t number(const char* what, int64_t least, int64_t most, std::string_view unit = "") {
    const Word word = take();
    int64_t value = 0;
    const char* begin = word.text.data();
    const char* end = begin + word.text.size();
    const auto [rest, error] = std::from_chars(begin, end, value);
    if (error != std::errc() || !same_name({rest, end}, unit) || value < least || value > most)
      fail_expecting(word, fmt::format("{} from {}{} to {}{}", what, least, unit, most, unit));
    return value;
  }

  [[noreturn]] void fail(int line, const std::string& cause) const { throw InputError({path_, line}, cause); }
  [[noreturn]] void fail_expecting(const Word& word, const std::string& expected) const {
    if (word.text.find('\0') != word.text.npos) fail(word.line, "the file is not text in UTF-8");
    if (word.text.find("\u00a0") != word.text.npos) fail(word.line, "this line has a no-break space; type a plain one");
    fail(word.line, fmt::format("expected {}, but found {}", expected,
                                word.text.empty() ? "the end of the file" : fmt::format("'{:.40}'", word.text)));
  }

 private:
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
      words_.expect(std::to_string(rank));
      read_block(rank);
    }
    if (!words_.peek().text.empty())
      words_.fail_expecting(words_.peek(), fmt::format("the end of the file after {} ranks", text_.ranks));
    return std::move(text_);
  }

 private:
  bool at_dependency() { return words_.peek(1).text == "requires" || words_.peek(1).text == "irequires"; }
  bool at_label() { return words_.peek(1).text == ":"; }

  void read_block(Rank rank) {
    std::map<std::string_view, size_t> labelled;
    std::vector<std::array<Word, 3>> dependencies;
    for (words_.expect("{"); words_.peek().text != "}";) {
      if (at_dependency()) {
        dependencies.push_back({words_.take(), words_.take(), words_.take()});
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
    const Word verb = words_.take();
    const auto known = std::ranges::find(verbs, verb.text);
    if (known == verbs.end()) words_.fail_expecting(verb, "send, recv, calc, 'A requires B' or '}'");
    statement.verb = static_cast<Statement::Verb>(known - verbs.begin());
    const bool transfers = statement.verb != Statement::Verb::calc;
    const int least = statement.verb == Statement::Verb::recv ? any : 0;
    statement.amount =
        transfers ? words_.number("a size", 0, max_bytes, "b") : words_.number("nanoseconds", 0, max_nanoseconds);
    if (transfers) {
      words_.expect(statement.verb == Statement::Verb::send ? "to" : "from");
      statement.peer = static_cast<Rank>(words_.number("a rank", least, text_.ranks - 1));
    }
    if (transfers && at_option("tag")) statement.tag = words_.number("a tag", least, max_tag);
    if (at_option("cpu")) statement.cpu = static_cast<int>(words_.number("a cpu", 0, max_unit));
    if (transfers && at_option("nic")) statement.nic = static_cast<int>(words_.number("a nic", 0, max_unit));
  }

  bool at_option(std::string_view name) {
    if (words_.peek().text != name || at_label() || at_dependency()) return false;
    words_.take();
    return true;
  }

  Words words_;
  Text text_;
};

}  // namespace

std::string Statement::name() const {
  return fmt::format("rank {}'s {}{} (line {})", rank, verbs[static_cast<size_t>(verb)],
                     label.empty() ? "" : " '" + label + "'", line);
}

Text parse(const std::string& text, const std::string& path) { return Parser(text, path).read(); }

}  // namespace collsim::goal
