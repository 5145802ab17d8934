#include "libraries/nvshmem/perftest.hpp"

#include <algorithm>

namespace collsim::logs {
namespace {

// What perftest prints before its tables.
struct PerftestPreamble {
  const Line* options = nullptr;
  std::set<std::string> gpus;
};

void apply_perftest_settings(Invocation invocation, const PerftestPreamble& preamble, bool is_broadcast, Row& row) {
  const Facts keys{{"NVSHMEM_BCAST_ALGO", "algorithm.force"},
                   {"NVSHMEM_BCAST_TREE_KVAL", "algorithm.radix"},
                   {"NVSHMEM_BARRIER_TG_DISSEM_KVAL", "algorithm.barrier_radix"}};
  for (const auto& [name, key] : keys)
    if (const std::string value = take(invocation.variables, name); is_broadcast && integer_in(value))
      row.facts[key] = value;
    else if (is_broadcast && !value.empty())
      row.ignored.insert(name);
  ignore_variables(invocation.variables, nvshmem_dialect, row);

  const auto option = [&](const char* label, const char* flag, const char* long_flag) {
    const auto printed = preamble.options ? integer_in(preamble.options->after(label)) : std::nullopt;
    return printed ? printed : integer_in(invocation.option(flag, long_flag).value_or(""));
  };
  if (const auto count = option(", iterations:", "-n", "--iters")) row.facts["iterations"] = std::to_string(*count);
  // The header gives 256 also for the puts, whose block has 1,024.
  if (const int64_t threads = option("threads per cta:", "-t", "--threads_per_cta").value_or(256);
      threads != 256 && (is_broadcast || threads != 1024))
    row.ignored.insert("a block of " + std::to_string(threads) + " threads (-t)");
  if (preamble.options && preamble.options->after("use_graph:") == "1") row.ignored.insert("a CUDA graph (use_graph)");
  row.gpus = preamble.gpus;
}

Row perftest_of(std::string_view name, const Line& title, Shell& shell, const PerftestPreamble& preamble) {
  static const Facts collectives{{"bcast_device", "broadcast"},
                                 {"alltoall_device", "alltoall"},
                                 {"fcollect_device", "allgather"},
                                 {"shmem_put_latency", "sendrecv"}};
  const Invocation invocation = shell.current();
  Row row = row_of_run(title, invocation.launch, "nvshmem-perftest");
  row.facts["library"] = "nvshmem";
  if (const auto known = collectives.find(std::string(name)); known != collectives.end())
    row.facts["collective"] = known->second;
  else
    row.left_out = name.find("_bw") != name.npos ? bandwidth_test : unmodelled(name);
  apply_perftest_settings(invocation, preamble, name == "bcast_device", row);
  if (name.starts_with("shmem_")) {
    row.facts["ranks"] = "2";
    row.defaults["algorithm.name"] = "nvshmem-put";
    // Each put is waited for, so one stands for them all.
    row.facts.erase("iterations");
    row.defaults["iterations"] = "1";
  }
  return row;
}

// "32-bit-block", "Warp", or the cells of a row.
void read_type_and_scope(std::string_view text, Row& row) {
  const std::string lower = lower_case(text);
  for (const char* scope : {"thread", "warp", "block"})
    if (lower.find(scope) != std::string::npos) row.facts["algorithm.scope"] = scope;
  if (lower.find("32-bit") != std::string::npos) row.facts["dtype"] = "int32";
  if (lower.find("64-bit") != std::string::npos) row.facts["dtype"] = "int64";
}

// "&&&& PERF bcast_device___32-bit-block___size__1024___latency 5.1 -us"
Row machine_readable_row(const Line& line, Shell& shell, const PerftestPreamble& preamble) {
  const std::string_view label = line.after("&&&& PERF ");
  Row row = perftest_of(label.substr(0, label.find("___")), line, shell, preamble);
  row.line = line.number;
  read_type_and_scope(label, row);
  const std::string_view size = line.after("size__");
  const auto bytes = integer_in(size.substr(0, size.find('_')));
  const auto time = number_in(line.after(label));
  row.size = Bytes(bytes.value_or(0));
  row.time = microseconds(time.value_or(0));
  if (row.left_out.empty() && !(bytes && time && line.has("-us"))) row.left_out = garbled_row;
  return row;
}

// A boxed table has two columns under titles of two words each; the other layout has a word for each.
Row perftest_row(const Line& line, Row row, const Words& titles) {
  const Words words = line.words();
  const bool boxed = line.text.starts_with('|');
  const auto title = std::ranges::find_if(titles, [](std::string_view name) { return name.starts_with("latency"); });
  const size_t column = boxed ? 1 : title - titles.begin();
  row.line = line.number;
  row.size = Bytes(integer_in(words[0]).value_or(0));
  row.size_is_block = boxed;
  read_type_and_scope(line.text, row);
  const std::optional<double> time = column < words.size() ? number_in(words[column]) : std::nullopt;
  row.time = microseconds(time.value_or(0));
  if (row.left_out.empty() && (!time || (boxed && !line.text.ends_with('|')))) row.left_out = garbled_row;
  return row;
}

// Joins "size (B)" and "latency (us)", as some tests print them, by dropping the units.
Words perftest_titles(const Line& line) {
  Words titles = line.words();
  std::erase_if(titles, [](std::string_view word) { return word.starts_with('('); });
  return titles;
}

bool is_perftest_program(std::string_view name) {
  return name.find("_latency") != name.npos || name.starts_with("shmem_") || name.find("_on_stream") != name.npos;
}

void read_nvshmem_perftest(const std::vector<Line>& lines, Log& log) {
  Shell shell(perftest_suite);
  PerftestPreamble preamble;
  std::optional<Row> test;
  Words titles;
  const Line* heading = nullptr;
  for (const Line& line : lines) {
    const Words words = line.words();
    if (words.empty() || line.text.starts_with("+-")) continue;
    if (shell.read(line).runs) {
      preamble = {};
    } else if (line.has("min_size:")) {
      shell.end_run();
      preamble.options = &line;
    } else if (const size_t label = line.text.find("device name: "); label != std::string::npos) {
      const std::string rest = line.text.substr(line.text.find(':', label) + 1);
      preamble.gpus.emplace(trimmed(rest.substr(0, rest.find("bus id"))));
    } else if (line.has("&&&& PERF ")) {
      log.rows.push_back(machine_readable_row(line, shell, preamble));
    } else if (heading && (line.has("size(B)") || line.has("size (B"))) {
      std::string_view name = heading->words()[0];
      if (name.starts_with('#')) name.remove_prefix(1);
      test = perftest_of(name, line, shell, preamble);
      read_type_and_scope(heading->text, *test);
      titles = perftest_titles(line);
    } else if (test && integer_in(words[0])) {
      log.rows.push_back(perftest_row(line, *test, titles));
    } else if (line.text.starts_with('#') || line.text.starts_with('|')) {
      heading = words[0].find('_') != std::string_view::npos ? &line : nullptr;
      test.reset();
    }
  }
}

}  // namespace

const Suite perftest_suite{"NVSHMEM perftest", is_perftest_program, read_nvshmem_perftest};

const Dialect nvshmem_dialect{.suites = {&perftest_suite},
                              .variable_prefixes = {"NVSHMEM_", "FI_"},
                              .default_values = {{"NVSHMEM_DISABLE_P2P", "0"}}};

}  // namespace collsim::logs
