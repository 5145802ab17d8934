#include "core/yaml_mistakes.hpp"

#include <fmt/core.h>

#include <sstream>
#include <vector>

#include "core/text.hpp"

namespace collsim {
namespace {

// Follows quotes, brackets and indentation line by line. It runs only on a text that the parser has refused, so it
// need not know all of YAML.
class MistakeFinder {
 public:
  std::optional<YamlMistake> find(const std::string& text, int failed_line) {
    std::istringstream lines{std::string(without_bom(text))};
    for (std::string line; !mistake_ && std::getline(lines, line);) {
      // Past the parser's line, only look for the end of what is open.
      if (++line_ > failed_line && open_.empty()) break;
      read_line(line.erase(line.find_last_not_of(" \t\r") + 1));
    }
    if (!mistake_ && !open_.empty()) note_unclosed();
    return mistake_;
  }

 private:
  struct Opening {
    char sign = 0;
    int line = 0;
  };

  static bool is_quote(char sign) { return sign == '"' || sign == '\''; }
  static bool ends_word(std::string_view text, size_t at) {
    return at + 1 == text.size() || text[at + 1] == ' ' || text[at + 1] == '\t';
  }

  void note(std::string cause) {
    if (!mistake_) mistake_ = {line_, std::move(cause)};
  }

  void note_unclosed() {
    const auto [sign, line] = open_.back();
    mistake_ = {line, is_quote(sign) ? fmt::format("the quote {} on this line is never closed", sign)
                                     : fmt::format("the '{}' on this line is never closed", sign)};
  }

  void read_line(std::string_view line) {
    const size_t indent = line.find_first_not_of(" \t");
    if (indent == line.npos || line[indent] == '#' || line.starts_with("---") || line.starts_with('%')) return;
    if (in_text_block_ && indent > levels_.back()) return;
    in_text_block_ = false;
    if (line.starts_with("<<<<<<<")) return note("a merge conflict is left in the file");
    if (line.starts_with("```")) return note("this line is Markdown's; delete it");
    if (!open_.empty()) return scan(line);
    if (line.find('\t') < indent) return note("this line is indented with a tab; YAML needs spaces");
    size_t start = indent;
    while (start < line.size() && line[start] == '-' && ends_word(line, start))
      start = std::min(line.size(), line.find_first_not_of(' ', start + 1));
    if (line.substr(start).starts_with('-')) return note("put a space after the dash");
    const bool follows_value = has_value_;
    has_key_ = has_value_ = false;
    scan(line.substr(start));
    if (!has_key_ && start == indent && open_.empty() && !line.starts_with('{'))
      return check_keyless(line.substr(start), indent);
    check_indent(indent, follows_value);
    if (start > indent && has_key_) levels_.push_back(start);
  }

  // An indented line without a key may continue a value.
  void check_keyless(std::string_view line, size_t indent) {
    const size_t name = line.find_first_of(":= ");
    const size_t sign = line.find_first_not_of(' ', name);
    if (sign != line.npos && line[sign] == ':')
      note(fmt::format("put a space after the colon of '{:.40}'", line.substr(0, name)));
    else if (sign != line.npos && line[sign] == '=')
      note(fmt::format("write '{:.40}: VALUE'; '=' is for the command line", line.substr(0, name)));
    else if (levels_.empty() || indent <= levels_.back())
      note("this line needs a colon after its key, or a '#' if it is a comment");
    has_value_ = true;
  }

  void check_indent(size_t indent, bool follows_value) {
    const bool goes_deeper = levels_.empty() || indent > levels_.back();
    if (goes_deeper && follows_value) note("this line is indented under one that already has a value");
    while (!levels_.empty() && levels_.back() > indent) levels_.pop_back();
    if (!levels_.empty() && levels_.back() == indent) return;
    if (!goes_deeper) note("this line's indentation matches none of the lines above it");
    levels_.push_back(indent);
  }

  void scan(std::string_view text) {
    bool starts_value = true;
    for (size_t at = 0; at < text.size(); ++at) {
      const char sign = text[at];
      if (!open_.empty() && is_quote(open_.back().sign)) {
        at = scan_quoted(text, at);
      } else if (sign == '#' && (at == 0 || text[at - 1] == ' ')) {
        return;
      } else if (sign == ':' && ends_word(text, at)) {
        if (open_.empty() && has_key_) note("the value holds a colon and a space; put it in quotes");
        if (open_.empty()) has_value_ = false;
        has_key_ = starts_value = true;
      } else if (sign != ' ' && sign != '\t') {
        scan_sign(sign, starts_value);
        starts_value = !open_.empty() && (sign == ',' || sign == '[' || sign == '{');
      }
    }
  }

  size_t scan_quoted(std::string_view text, size_t at) {
    constexpr std::string_view escapes = "0abtnvfre \"/\\N_LPxuU";
    const char quote = open_.back().sign;
    if (quote == '\'' && text.substr(at).starts_with("''")) return at + 1;
    if (quote == '"' && text[at] == '\\') {
      if (at + 1 < text.size() && escapes.find(text[at + 1]) == escapes.npos)
        note("within double quotes a backslash starts an escape; use single quotes");
      return at + 1;
    }
    if (text[at] != quote) return at;
    // A quote that runs into a word has met the start of another.
    if (at + 1 < text.size() && std::string_view(" \t,:]}").find(text[at + 1]) == text.npos) note_unclosed();
    open_.pop_back();
    return at;
  }

  void scan_sign(char sign, bool starts_value) {
    has_value_ = true;
    if (starts_value && (sign == '@' || sign == '`' || sign == '%'))
      note(fmt::format("a value that starts with {} needs quotes", sign));
    if (starts_value && open_.empty() && (sign == '|' || sign == '>')) in_text_block_ = has_key_;
    if (starts_value && (is_quote(sign) || sign == '[' || sign == '{')) return open_.push_back({sign, line_});
    if (open_.empty() || (sign != ']' && sign != '}')) return;
    if ((open_.back().sign == '[') != (sign == ']')) note_unclosed();
    open_.pop_back();
  }

  int line_ = 0;
  std::vector<Opening> open_;
  std::vector<size_t> levels_;  ///< the indentations of the maps and lists that hold the line
  bool has_key_ = false;
  bool has_value_ = false;
  bool in_text_block_ = false;
  std::optional<YamlMistake> mistake_;
};

}  // namespace

std::optional<YamlMistake> find_yaml_mistake(const std::string& text, int failed_line) {
  return MistakeFinder().find(text, failed_line);
}

}  // namespace collsim
