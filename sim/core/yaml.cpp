#include "core/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "core/names.hpp"
#include "core/text.hpp"
#include "core/yaml_mistakes.hpp"

namespace collsim {
namespace {

// Aliases let a few lines stand for billions of values, or for an endless nest.
constexpr int max_depth = 32;
constexpr size_t max_keys_in_map = 2'000;
constexpr const char* stray_character = "a stray character";

[[noreturn]] void fail_repeated(const Value& item, const Value& earlier) {
  const int line = earlier.key_where.line;
  throw InputError(item.key_where, fmt::format("key '{}' is repeated{}", item.key,
                                               line > 0 ? fmt::format("; it is first on line {}", line) : ""));
}

// What breaks YAML, but looks right in an editor.
std::string unseen_cause(const std::string& text) {
  if (text.find("\u00a0") != text.npos) return "; the file has a no-break space, which YAML does not take for a space";
  if (text.find('\r') != text.npos && text.find('\n') == text.npos)
    return "; its lines end in CR alone, not LF or CRLF";
  return "";
}

// Builds values from the parser's events, so that it can stop at a limit.
class ValueBuilder : public YAML::EventHandler {
 public:
  ValueBuilder(std::string_view text, const Location& source, int max_values)
      : text_(without_bom(text)), source_(source), document_{.where = source}, max_values_(max_values) {}

  Value take_document() { return std::move(document_); }
  Location locate(const YAML::Mark& mark) const {
    if (source_.on_command_line || mark.is_null()) return source_;
    return {source_.file, mark.line + 1, mark.column + 1};
  }

  // At a stray comma, yaml-cpp would begin empty documents for ever.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(document_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, stray_character);
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.where = locate(mark)}, anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    // The parser lets the end of the file close a quote, which would swallow all keys below it.
    if (const size_t at = mark.pos; tag == "!" && at < text_.size() && (text_[at] == '"' || text_[at] == '\'') &&
                                    text_.find(text_[at], at + 1) == text_.npos)
      throw YAML::ParserException(mark, "a quote is never closed");
    // The scalar may be in quotes.
    const size_t start = text_.find_first_not_of("\"'", mark.pos);
    const size_t next = start == text_.npos ? start : text_.find_first_not_of("\"' ", start + text.size());
    colon_follows_ = next != text_.npos && text_[next] == ':';
    add(Value::scalar(text, locate(mark)), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchored_.contains(anchor)) throw InputError(locate(mark), "this alias stands within what it names");
    count_items(anchored_[anchor], depth());
    add(anchored_[anchor], YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Value value;
    YAML::anchor_t anchor;
    int depth;
    Value key;  ///< of a map, while its value is awaited
  };

  static int dots_in(const std::string& key) { return static_cast<int>(std::ranges::count(key, '.')); }
  int depth() const { return open_.empty() ? 0 : open_.back().depth + 1 + dots_in(open_.back().key.text); }

  void count(const Value& value, int at_depth) {
    if (at_depth > max_depth) value.fail(fmt::format("values are nested more than {} deep", max_depth));
    if (++values_ > max_values_) value.fail(fmt::format("the file holds more than {} values", max_values_));
  }

  void count_items(const Value& value, int at_depth) {
    for (const Value& blank : value.blanks) count(blank, at_depth + 1);
    for (const Value& item : value.items) {
      count(item, at_depth + 1 + dots_in(item.key));
      count_items(item, at_depth + 1 + dots_in(item.key));
    }
  }

  void open(Value::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({{.kind = kind, .where = locate(mark)}, anchor, depth()});
    if (open_.back().depth > max_depth) count(open_.back().value, open_.back().depth);
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.value), closed.anchor);
  }

  void add(Value value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_items(value, 0);  // the copy takes memory too
      anchored_[anchor] = value;
    }
    if (open_.empty()) return finish(std::move(value));
    Open& parent = open_.back();
    if (parent.value.is_map() && !parent.key.is_scalar()) {
      if (!value.is_scalar() || value.text.empty()) value.fail("a key must be a name");
      parent.key = std::move(value);
      return;
    }
    count(value, depth());
    if (parent.value.is_map()) name_entry(parent.value, std::exchange(parent.key, {}), value);
    // On the command line, a missing value is more likely an unset variable of the shell. In braces, a key without
    // its colon is a mistake, such as {size:8}.
    const bool is_blank =
        parent.value.is_map() && value.kind == Value::Kind::empty && !source_.on_command_line && colon_follows_;
    (is_blank ? parent.value.blanks : parent.value.items).push_back(std::move(value));
  }

  static void name_entry(const Value& map, const Value& key, Value& item) {
    if (map.items.size() + map.blanks.size() == max_keys_in_map)
      map.fail(fmt::format("a map holds more than {} keys", max_keys_in_map));
    item.key = key.text;
    item.key_where = key.where;
    if (item.kind == Value::Kind::empty) item.where = key.where;  // the parser points at whatever follows
    for (const std::vector<Value>* entries : {&map.items, &map.blanks})
      for (const Value& earlier : *entries)
        if (same_name(earlier.key, item.key)) fail_repeated(item, earlier);
  }

  void finish(Value document) {
    if (document.kind == Value::Kind::empty) return;
    if (document_.kind != Value::Kind::empty) document.fail("a second YAML document starts here; a file holds one");
    document_ = std::move(document);
  }

  std::string_view text_;
  bool colon_follows_ = false;  ///< the latest scalar
  const Location& source_;
  Value document_;
  int document_start_ = -1;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Value> anchored_;
  int max_values_;
  int values_ = 0;
};

}  // namespace

Value parse_yaml(const std::string& text, const Location& source, int max_values) {
  // The parser reads a whole list in brackets before it gives the first value.
  if (std::ranges::count(text, ',') + std::ranges::count(text, '\n') > max_values)
    throw InputError(source, fmt::format("the file holds more than {} values or lines; split it", max_values));
  ValueBuilder builder(text, source, max_values);
  try {
    std::istringstream input(text);
    for (YAML::Parser parser(input); parser.HandleNextDocument(builder);) continue;
    return builder.take_document();
  } catch (const YAML::Exception& error) {
    const Location where = builder.locate(error.mark);
    const std::string unseen = unseen_cause(text);
    const std::optional<YamlMistake> mistake = unseen.empty() && where.line > 0 && error.msg != stray_character
                                                   ? find_yaml_mistake(text, where.line)
                                                   : std::nullopt;
    if (mistake) throw InputError({source.file, mistake->line}, "not valid YAML: " + mistake->cause);
    throw InputError(where, "not valid YAML: " + error.msg + unseen);
  }
}

Value nest_dotted_keys(const Value& value) {
  if (!value.is_map()) return value;
  Value nested = value;
  nested.items.clear();
  for (const Value& item : value.items)
    if (item.key.find('.') == std::string::npos) nested.items.push_back(nest_dotted_keys(item));
  for (const Value& item : value.items) {
    if (item.key.find('.') == std::string::npos) continue;
    for (size_t dot = item.key.find('.'); dot != std::string::npos; dot = item.key.find('.', dot + 1))
      if (const Value* outer = nested.find(item.key.substr(0, dot)); outer && !outer->is_map())
        fail_repeated(item, *outer);
    if (const Value* earlier = nested.find(item.key)) fail_repeated(item, *earlier);
    nested.set(item.key, nest_dotted_keys(item));
  }
  for (Value blank : std::exchange(nested.blanks, {})) {
    const size_t dot = blank.key.find('.');
    Value* outer = dot == std::string::npos ? nullptr : nested.find(blank.key.substr(0, dot));
    if (outer && outer->is_map()) blank.key.erase(0, dot + 1);
    (outer && outer->is_map() ? *outer : nested).blanks.push_back(std::move(blank));
  }
  return nested;
}

void emit_value(YAML::Emitter& out, const Value& value) {
  if (value.is_scalar()) {
    out << value.text;
  } else if (value.is_list() || value.is_map()) {
    out << YAML::Flow << (value.is_list() ? YAML::BeginSeq : YAML::BeginMap);
    for (const Value& item : value.items) emit_value(value.is_map() ? out << item.key : out, item);
    out << (value.is_list() ? YAML::EndSeq : YAML::EndMap);
  } else {
    out << YAML::Null;
  }
}

Value parse_assignment(const std::string& argument) {
  const Location where{.file = fmt::format("argument '{}'", argument), .on_command_line = true};
  const size_t equals = argument.find('=');
  if (equals == 0 || equals == argument.npos) throw InputError(where, "expected KEY=VALUE");
  if (argument.ends_with(',') || argument.ends_with(':'))
    throw InputError(where, "the value stops short; put quotes round an argument that holds spaces");
  const std::string text = argument.substr(equals + 1);
  Value value = parse_yaml(text, where);
  // A shell has taken any comment away, so this '#' is part of a name.
  if (value.is_scalar() && text.starts_with(value.text + " #")) value.text = text;
  value.key = argument.substr(0, equals);
  value.key_where = where;
  if (std::ranges::count(value.key, '.') > 16) value.fail("the key is nested too deeply");
  return value;
}

}  // namespace collsim
