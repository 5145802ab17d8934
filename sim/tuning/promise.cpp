#include "tuning/promise.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

constexpr std::string_view promise_label = "Rule: ";

Promise promise_from(const Value& map) {
  Promise promise;
  Keys keys;
  keys.add("library", promise.library, as::library(), "Whose rule it is");
  keys.add("collective", promise.collective, as::collective(), "That it is for");
  keys.add("nodes", promise.job.nodes, as::integer(1, max_ranks), "Of the job that it was tuned on");
  keys.add("ranks", promise.job.ranks, as::integer(1, max_ranks), "Of that job");
  keys.add("from", promise.sizes.from, as::size(), "The smallest size");
  keys.add("to", promise.sizes.to, as::size(), "The largest size");
  keys.add("algorithm", promise.algorithm, as::text(), "That it names");
  keys.add("gain", promise.gain, Type<double>{"number", parse_number}, "Over the library's own choice");
  keys.read(map);
  for (const Keys::Key& key : keys.all())
    if (key.path != "gain" && !map.find(key.path)) map.fail("this rule's line lacks '" + key.path + "'");
  return promise;
}

}  // namespace

std::string to_string(const Promise& promise) {
  return fmt::format("{}{{library: {}, collective: {}, nodes: {}, ranks: {}, from: {}, to: {}, algorithm: {}{}}}",
                     promise_label, name_of(promise.library), name_of(promise.collective), promise.job.nodes,
                     promise.job.ranks, promise.sizes.from.value(), promise.sizes.to.value(), promise.algorithm,
                     promise.gain ? fmt::format(", gain: {:.6f}", *promise.gain) : "");
}

std::vector<Promise> promises_in(const std::string& text, const std::string& path) {
  std::vector<Promise> promises;
  int number = 0;
  for (std::string_view line : raw_lines(text)) {
    ++number;
    // The heading is made of comments, or of the strings of a JSON array.
    line.remove_prefix(std::min(line.find_first_not_of("#\" \t"), line.size()));
    if (!line.starts_with(std::string(promise_label) + "{")) continue;
    line = line.substr(0, line.rfind('"')).substr(promise_label.size());
    try {
      promises.push_back(promise_from(parse_yaml(std::string(line), {})));
    } catch (const InputError& error) {
      throw InputError({path, number},
                       fmt::format("this line of the heading is damaged ({}); export the rules again", error.what()));
    }
  }
  return promises;
}

}  // namespace collsim
