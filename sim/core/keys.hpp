#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "core/parse.hpp"

namespace collsim {

struct Field;

/// What an editor can offer in place of a value, or of each item of a list.
struct Hints {
  std::vector<std::string> words;
  std::vector<Field> fields;  ///< the keys of a map
};

/// A key as help and schemas show it.
struct Field {
  std::string path;  ///< dotted, for a nested key
  std::string type;
  std::string help;
  bool is_list = false;
  Hints hints;
  std::string fallback;  ///< the default, as a file would write it; empty if there is no fixed one
};

/// What a key may hold, and how to read and check it.
template <class T>
struct Type {
  std::string description;
  std::function<T(const Value&)> parse;
  bool is_list = false;  ///< a list here is the value itself, not a sweep
  Hints hints;
};

namespace as {

Type<std::string> text();
Type<bool> flag();
Type<int> integer(int least, int most);
Type<int64_t> count(int64_t least = 0);
Type<double> number(double least, double most);
/// Above 0 and at most 1.
Type<double> fraction();
Type<Bytes> size();
Type<Seconds> time();
/// Finite, as a link's must be.
Type<Rate> rate();
Type<Rate> rate_or_unlimited();
Type<FlopRate> flop_rate();
/// Left for its owner to read later.
Type<Value> unread();

/// The position among `words`. `what` is the kind of name, for errors.
Type<size_t> one_of(const std::vector<std::string>& words, const std::string& what);

template <NamedEnum Enum>
Type<Enum> choice(const std::string& what) {
  const Type<size_t> position = one_of(all_names<Enum>(), what);
  const auto parse = [of = position.parse](const Value& value) { return static_cast<Enum>(of(value)); };
  return {position.description, parse, false, position.hints};
}

template <class T>
Type<std::vector<T>> list_of(const Type<T>& item_type) {
  const auto parse = [item_type](const Value& value) {
    if (!value.is_list()) value.fail_expecting("a list");
    std::vector<T> items;
    items.reserve(value.items.size());
    for (const Value& item : value.items) items.push_back(item_type.parse(item));
    return items;
  };
  return {"list of " + item_type.description, parse, true, item_type.hints};
}

}  // namespace as

/// How a parameter's value bears on the time of a call.
enum class Effect {
  delay,      ///< a time, which adds to it
  rate,       ///< a rate, which divides bytes
  share,      ///< a share of a rate, above 0 and at most 1
  factor,     ///< a number or a ratio; more is slower
  threshold,  ///< a size at which the software changes its ways
};

/// The plausible values of a key that `calibrate` may fit, written as in a platform file. A fit builds its schedules
/// once, on the base, so no algorithm or selector may read such a key.
struct Prior {
  Effect effect = Effect::delay;
  const char* least = "";
  const char* most = "";
  /// For a base that leaves the key unset, zero or unlimited. Without a start, the key then stays so.
  const char* start = "";
  /// The search visits keys by this, and then as they are declared. Of two that explain the same time, the order
  /// decides which one moves.
  int order = 0;
  bool starts_only_on_gpus = false;
};

std::string as_written(double number);

/// As a file would write it; empty for a list, a map or an optional.
template <class T>
std::string as_written(const T& value) {
  if constexpr (NamedEnum<T>) return name_of(value);
  if constexpr (std::same_as<T, std::string>) return value;
  if constexpr (std::same_as<T, bool>) return value ? "true" : "false";
  if constexpr (std::integral<T>) return std::to_string(value);
  if constexpr (requires { to_string(T(value.value())); }) return to_string(value);
  return "";
}

/// The keys of a file format, each declared once with its type and help, and bound to the variable that it fills.
/// The variable's initial value is the default.
class Keys {
 public:
  struct Key : Field {
    std::function<void(const Value&)> read;
    std::optional<Prior> prior;
    std::function<std::string()> current;  ///< the variable's value
  };

  template <class Target, class T>
  void add(std::string path, Target& target, const Type<T>& type, std::string help, std::optional<Prior> prior = {}) {
    keys_.push_back({{std::move(path), type.description, std::move(help), type.is_list, type.hints},
                     [&target, parse = type.parse](const Value& value) { target = parse(value); },
                     prior,
                     [&target] { return as_written(target); }});
  }

  /// Fills the variables from a map. Throws InputError on an unknown key or a bad value.
  void read(const Value& map) const { read(map, ""); }
  const Key* find(std::string_view path) const;
  const std::vector<Key>& all() const { return keys_; }
  /// With the variables' present values as the defaults.
  std::vector<Field> fields() const;

 private:
  void read(const Value& map, const std::string& prefix) const;
  std::vector<std::string> names_under(const std::string& prefix) const;

  std::vector<Key> keys_;
};

/// Reads a map into a struct that declares its keys.
template <class Record>
Record read_record(const Value& map, Record record = {}) {
  Keys keys;
  record.declare(keys);
  keys.read(map);
  return record;
}

template <class Record>
std::vector<Field> fields_of() {
  Record record;
  Keys keys;
  record.declare(keys);
  return keys.fields();
}

/// The type of a map with the keys that `Record` declares.
template <class Record, class T>
Type<T> map_like(T (*parse)(const Value&)) {
  static const std::vector<Field> fields = fields_of<Record>();
  return {"a map", parse, false, {.fields = fields}};
}

/// Declares `format`, the version that any of collsim's files may state.
void add_format_key(Keys& keys);

}  // namespace collsim
