#include <fmt/core.h>

#include <sstream>

#include "core/text.hpp"
#include "platform/import/slurm.hpp"
#include "platform/import/text_lines.hpp"

namespace collsim {
namespace {

// With the lines that a backslash joins to it, and without comments.
std::string whole_record(TextLines& lines) {
  std::string record;
  do {
    if (record.ends_with('\\')) record.pop_back();
    const std::string_view line = trimmed(lines.text().substr(0, lines.text().find('#')));
    const std::string_view first_word = line.substr(0, line.find_first_of(blanks));
    record += (first_word.find('=') != line.npos ? " " : "") + std::string(line);
  } while (record.ends_with('\\') && lines.next());
  return record;
}

Value pairs_in(std::string_view record, const Location& where) {
  constexpr size_t most_pairs = 16;
  Value pairs = Value::map(where);
  while (!(record = trimmed(record)).empty()) {
    const std::string key(record.substr(0, record.find_first_of("= \t")));
    record = trimmed(record.substr(key.size()));
    if (same_name(key, "include")) pairs.fail("'Include' is not followed; paste that file here");
    if (key.empty() || !record.starts_with('='))
      pairs.fail(fmt::format("expected Key=value, but found '{:.60}'; a list has no spaces", key.empty() ? "=" : key));
    if (pairs.find(key)) pairs.fail(fmt::format("key '{}' is repeated; a line holds one record", key));
    if (pairs.items.size() == most_pairs) pairs.fail("the line has too many keys");
    record = trimmed(record.substr(1));
    const size_t quotes = record.starts_with('"') ? 1 : 0;
    const size_t end = quotes > 0 ? record.find('"', 1) : std::min(record.find_first_of(blanks), record.size());
    if (end == record.npos) pairs.fail("a quote is never closed");
    Value& value = pairs.items.emplace_back(Value::scalar(std::string(record.substr(quotes, end - quotes)), where));
    value.key = key;
    value.key_where = where;
    record.remove_prefix(end + quotes);
  }
  std::erase_if(pairs.items, [](const Value& value) { return value.text == "(null)"; });
  return pairs;
}

struct RecordKeys {
  SlurmTopology::Unit unit;
  std::optional<std::string> block_sizes;
  int level = 0;

  void declare(Keys& keys) {
    for (const char* key : {"SwitchName", "BlockName", "RingName"}) keys.add(key, unit.name, as::unread(), "");
    keys.add("Nodes", unit.nodes, as::unread(), "");
    keys.add("Switches", unit.children, as::unread(), "");
    keys.add("BlockSizes", block_sizes, as::text(), "");
    keys.add("LinkSpeed", std::ignore, as::unread(), "");
    // `scontrol show topology` adds these.
    keys.add("Level", level, as::integer(0, max_ranks), "");
    for (const char* key : {"AggregatedBlock", "BlockIndex", "BlockSize", "RingIndex", "RingSize"})
      keys.add(key, std::ignore, as::unread(), "");
  }
};

void add_record(const Value& pairs, SlurmTopology& topology) {
  auto [unit, block_sizes, level] = read_record<RecordKeys>(pairs);
  if (pairs.find("LinkSpeed")) topology.omit("LinkSpeed, which has no unit, and which Slurm does not use either");
  std::istringstream sizes(block_sizes.value_or(""));
  for (std::string size; std::getline(sizes, size, ',');)
    topology.block_sizes.push_back(Value::scalar(size, pairs.where));
  if (pairs.find("AggregatedBlock") || (block_sizes && pairs.items.size() == 1)) return;

  const int names = !!pairs.find("SwitchName") + !!pairs.find("BlockName") + !!pairs.find("RingName");
  if (names != 1) pairs.fail("a line needs one of SwitchName, BlockName and RingName");
  if (unit.children && !pairs.find("SwitchName")) pairs.fail("only a switch has 'Switches'");
  if (level > 0) unit.nodes.reset();  // there they are all the nodes below it
  (pairs.find("SwitchName")  ? topology.switches
   : pairs.find("BlockName") ? topology.blocks
                             : topology.rings)
      .push_back(unit);
  if (topology.switches.empty() + topology.blocks.empty() + topology.rings.empty() < 2)
    pairs.fail("a file has switches, blocks or rings, but only one of these kinds");
}

}  // namespace

SlurmTopology read_slurm_conf(const std::string& text, const std::string& path) {
  SlurmTopology topology{.where = {path}};
  for (TextLines lines(text, path); lines.next();) {
    const Location where = lines.where();
    if (const Value pairs = pairs_in(whole_record(lines), where); !pairs.items.empty()) add_record(pairs, topology);
  }
  return topology;
}

}  // namespace collsim
