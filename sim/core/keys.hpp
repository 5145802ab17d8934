#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "core/parse.hpp"

namespace collsim {

/// What a key may hold, and how to read and check it.
template <class T>
struct Type {
  std::string description;
  std::function<T(const Value&)> parse;
  bool is_list = false;  ///< a list here is the value itself, not a sweep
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

/// `what` is the kind of name, for errors.
template <NamedEnum Enum>
Type<Enum> choice(const std::string& what) {
  return {join(all_names<Enum>(), " | "),
          [what](const Value& value) { return static_cast<Enum>(parse_choice(value, all_names<Enum>(), what)); }};
}

template <class T>
Type<std::vector<T>> list_of(const Type<T>& item_type) {
  const auto parse = [item_type](const Value& value) {
    if (!value.is_list()) value.fail_expecting("a list");
    std::vector<T> items;
    for (const Value& item : value.items) items.push_back(item_type.parse(item));
    return items;
  };
  return {"list of " + item_type.description, parse, true};
}

}  // namespace as

/// The keys of a file format, each declared once with its type and help, and bound to the variable that it fills.
/// The variable's initial value is the default.
class Keys {
 public:
  struct Key {
    std::string path;  ///< dotted, for a nested key
    std::string type;
    std::string help;
    bool is_list = false;
    std::function<void(const Value&)> read;
  };

  template <class Target, class T>
  void add(std::string path, Target& target, const Type<T>& type, std::string help) {
    keys_.push_back({std::move(path), type.description, std::move(help), type.is_list,
                     [&target, parse = type.parse](const Value& value) { target = parse(value); }});
  }

  /// Fills the variables from a map. Throws InputError on an unknown key or a bad value.
  void read(const Value& map) const { read(map, ""); }
  const Key* find(std::string_view path) const;
  const std::vector<Key>& all() const { return keys_; }

 private:
  void read(const Value& map, const std::string& prefix) const;
  std::vector<std::string> names_under(const std::string& prefix) const;

  std::vector<Key> keys_;
};

/// Declares `format`, the version that any of collsim's files may state.
void add_format_key(Keys& keys);

}  // namespace collsim
