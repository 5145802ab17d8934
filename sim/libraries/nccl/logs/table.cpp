#include <algorithm>
#include <cmath>
#include <utility>

#include "libraries/nccl/logs/run.hpp"

namespace collsim::logs {
namespace {

// Under the titles of the columns, a row may also have a type that came after this reader.
bool starts_nccl_row(const Words& words, bool has_titles) {
  if (words.size() < 3 || integer_in(words[0]) < 0 || integer_in(words[1]) < 0) return false;
  return is_nccl_type(words[2]) || (has_titles && words.size() >= 8 && !number_in(words[2]) && number_in(words[6]));
}

// A row gives its time twice, the second time as a bandwidth. That tells a time from a root, and shows damage.
bool read_timing(const Words& words, size_t first, NcclRow& row) {
  if (first + 2 >= words.size()) return false;
  const auto time = number_in(words[first]), algbw = number_in(words[first + 1]), busbw = number_in(words[first + 2]);
  if (!time || !algbw || !busbw || *time <= 0) return false;
  const double expected = (row.size / microseconds(*time)) / gigabytes_per_second(1);
  if (std::abs(expected - *algbw) > 0.006 + 0.06 * expected) return false;
  row.time = microseconds(*time);
  row.algbw = *algbw;
  row.busbw = *busbw;
  if (first + 3 < words.size()) row.wrong = words[first + 3];
  return true;
}

NcclRow parse_nccl_row(const Line& line, const std::vector<std::string>& titles) {
  const Words words = line.words();
  NcclRow row{line.number, Bytes(integer_in(words[0]).value_or(0)), integer_in(words[1]).value_or(0)};
  row.set_type(words[2]);
  size_t next = 3;
  if (next < words.size() && !number_in(words[next])) row.operation = words[next++];
  if (next < words.size() && integer_in(words[next]) && read_timing(words, next + 1, row))
    row.root = integer_in(words[next++]);
  row.is_sound = row.root || read_timing(words, next, row);
  // The in-place columns repeat the out-of-place ones, however many those are.
  const auto first = std::ranges::find(titles, "time");
  const auto second = first == titles.end() ? first : std::find(first + 1, titles.end(), "time");
  const size_t last = next + 3 + (second == titles.end() ? 4 : second - first);
  if (last < words.size()) row.wrong_in_place = words[last];
  return row;
}

// Where "host:pid:tid [device] NCCL INFO" has its first colon.
size_t end_of_logging_host(const std::string& text) {
  size_t at = std::min(text.find("] NCCL INFO"), text.find(" NCCL WARN"));
  if (at == std::string::npos) return at;
  at = text.rfind(" [", at);
  for (int colons = 0; colons < 2 && at != std::string::npos && at > 0; ++colons) at = text.rfind(':', at - 1);
  return at;
}

// Before 2.24 these are numbers, in the order of NCCL's own lists.
std::string name_in(const Words& names, std::string_view word) {
  const int64_t number = integer_in(word).value_or(-1);
  return std::string(number >= 0 && number < std::ssize(names) ? names[number] : word);
}

// "AllGather: 131072 Bytes -> Algo RING proto LL channel{Lo..Hi}={0..23}", or "1048576 Bytes -> Algo 1 proto 2".
void read_choice(const Line& line, NcclRun& run) {
  const Words words = line.words();
  const auto unit = std::ranges::find(words, "Bytes");
  if (unit == words.end() || unit - words.begin() < 2 || !integer_in(*(unit - 1)) || line.after(" proto ").empty())
    return;
  NcclChoice choice{.line = line.number,
                    .algorithm = name_in({"tree", "ring", "collnetdirect", "collnetchain", "nvls", "nvlstree", "pat"},
                                         line.after(" Algo ")),
                    .protocol = name_in({"ll", "ll128", "simple"}, line.after(" proto "))};
  if (const std::string_view name = *(unit - 2); name.ends_with(':'))
    choice.collective = name.substr(0, name.size() - 1);
  const std::string_view range = line.after("{Lo..Hi}={");
  if (const Words ends = parts_between(range.substr(0, range.find('}')), '.'); ends.size() == 2) {
    const int64_t low = integer_in(ends[0]).value_or(-1), high = integer_in(ends[1]).value_or(-1);
    if (low >= 0 && high >= low && high < 64) choice.channels = high - low + 1;
  }
  const bool is_block =
      !integer_in(line.after(" Algo ")) && (choice.collective == "AllGather" || choice.collective == "ReduceScatter");
  run.choices[{Bytes(integer_in(*(unit - 1)).value_or(0)), is_block}].push_back(std::move(choice));
}

// One of NCCL's debugging messages.
void read_message(const Line& line, NcclRun& run) {
  constexpr std::array<std::pair<const char*, const char*>, 6> signs{
      {{"[Copy Engine]", "NCCL's use of the copy engines"},
       {"[Hierarchical CE]", "NCCL's use of the copy engines"},
       {"TUNER/Plugin: Using", "the choices of a tuner plugin"},
       {"Opened tuner", "the choices of a tuner plugin"},
       {"Successfully loaded external tuner", "the choices of a tuner plugin"},
       {"Using network Socket", "NCCL's use of TCP sockets"}}};
  for (const auto& [sign, what] : signs)
    if (line.has(sign) && !line.has("internal tuner")) run.ignored.insert(what);
  if (const std::string_view name = line.after("NCCL INFO "); line.has(std::string(name) + " set by environment to "))
    run.invocation.variables[std::string(name)] = line.after(" set by environment to ");
  else if (name.starts_with("NCCL_") && line.has(std::string(name) + " set to "))
    run.invocation.variables[std::string(name)] = line.after(" set to ");
  if (line.has(" Bytes -> Algo ")) read_choice(line, run);
  if (line.has("[Symmetric]")) run.setup["software.nccl.symmetric.enabled"] = "true";
  if (line.has("Connected CollNet")) run.setup["fabric.sharp"] = "true";
  if (line.has("NVLS multicast support is not available")) run.setup["software.nccl.nvls.enabled"] = "false";
  if (const std::string_view latency = line.after("Internode latency set at "); number_in(latency) >= 0)
    run.setup["software.nccl.declared_latency"] = std::string(latency) + "us";
}

class NcclReader {
 public:
  explicit NcclReader(Log& log) : log_(log) {}

  void read(const Line& whole) {
    const Line line = without_message(whole);
    const Words words = line.words();
    if (starts_nccl_row(words, !run_.titles.empty())) {
      if (is_in_other_table_) return;
      if (!has_rows()) adopt_invocation();
      adopt_messages();
      finish_row();
      row_ = line;
      last_line_ = line.number;
    } else if (row_ && !words.empty() && number_in(words[0]) && line.has(".")) {
      row_->text += " " + line.text;
      last_line_ = line.number;
    } else if (!words.empty()) {
      read_remark(line, words);
    }
    if (line.text.size() < whole.text.size()) messages_.push_back(whole);
    read_version(whole);
  }

  // At the run's own end, and not at the start of the next, whose first messages come before its header.
  void conclude_run() {
    adopt_messages();
    finish_run();
  }

 private:
  void finish_run() {
    finish_row();
    run_.setup.insert(version_.begin(), version_.end());
    add_nccl_run(std::exchange(run_, {}), log_);
    is_in_place_ = false;
  }

  void adopt_messages() {
    for (const Line& line : std::exchange(messages_, {})) read_message(line, run_);
  }

  // What NCCL itself reported beats what the shell seemed to give it.
  void adopt_invocation() {
    Invocation invocation = shell_.current();
    shell_.end_run();
    run_.invocation.variables.merge(invocation.variables);
    if (run_.invocation.arguments.empty()) run_.invocation.arguments = invocation.arguments;
    if (run_.invocation.launch.job.empty()) run_.invocation.launch = invocation.launch;
  }

  // NCCL's messages start wherever the row has got to, with the host's name run into the last number.
  Line without_message(const Line& line) {
    const size_t end = end_of_logging_host(line.text);
    if (end == std::string::npos) return line;
    const size_t start = line.text.find_last_of(" \t", end) + 1;
    const std::string word = line.text.substr(start, end - start);
    if (start == 0) hosts_.insert(word);
    size_t kept = 0;
    while (kept < word.size() && !hosts_.contains(word.substr(kept))) ++kept;
    if (kept == word.size()) kept = std::min(word.find_first_not_of("-.0123456789"), kept);
    return {line.number, line.text.substr(0, start + kept)};
  }

  // "NCCL version 2.22.3+cuda12.4", "RCCL version : 2.22.3", or "nccl-library=22902". It holds until the next.
  void read_version(const Line& line) {
    Facts version;
    for (const char* label : {"NCCL version ", "RCCL version ", "RCCL version : "})
      apply_nccl_version(line.after(label), version);
    if (const auto code = integer_in(line.after("nccl-library="))) apply_nccl_version(nccl_version_of(*code), version);
    if (version.empty() || version == version_) return;
    if (has_rows()) finish_run();
    version_ = version;
  }

  void read_remark(const Line& line, const Words& words) {
    // NVSHMEM's perftest has rows that begin like these.
    if (line.has("size(B)") || line.has("size (B"))
      is_in_other_table_ = true;
    else if (line.text.starts_with('#') || line.has("nThread "))
      is_in_other_table_ = false;
    if (line.has("Avg bus bandwidth")) return conclude_run();
    if (line.has("Collective test concluded")) return;
    if (line.has("Collective test starting:")) {
      if (has_begun() || !run_.program.empty()) finish_run();
      run_.program = program_in(line.after("starting:"));
    } else if (line.has("nThread ") && line.has("nGpus ")) {
      if (has_begun()) finish_run();
      read_header(line, words);
    } else if (line.has("Blocking Enabled")) {
      run_.options["-z"] = 1;
    } else if (line.has(" Pid ") && line.has(" device ") && integer_in(line.after("Rank ")) >= 0) {
      if (has_rows()) finish_run();
      read_rank(line);
    } else if (line.has("algbw") && line.has("busbw") && line.has(" count ") && !is_in_other_table_) {
      finish_row();
      run_.titles.assign(words.begin(), words.end());
      if (line.has("cputime")) run_.options["-C"] = 1;
      std::ranges::replace(run_.titles, "cputime", std::string("time"));
    } else if (words.back() == "in-place" && words.size() <= 3) {
      is_in_place_ = !line.has("out-of-place");
    } else {
      read_command(line, words);
    }
  }

  void read_header(const Line& line, const Words& words) {
    adopt_invocation();
    adopt_messages();
    for (size_t i = 1; i + 1 < words.size(); ++i)
      if (words[i] == "iters:" && words[i - 1] != "warmup" && words[i - 1] != "agg" && integer_in(words[i + 1]))
        run_.options["-n"] = integer_in(words[i + 1]).value_or(0);
    for (const NcclOption& option : nccl_options)
      if (const auto value = integer_in(line.after(option.label)); value && *option.label != '\0')
        run_.options[option.flag] = *value;
  }

  // "Rank 0 Group 0 Pid 100 on node0 device 0 [0000:10:00] NVIDIA H100"
  void read_rank(const Line& line) {
    const std::string host(line.after(" on "));
    const size_t bus_end = line.text.find(']');
    hosts_.insert(host.substr(0, host.find('.')));
    run_.add_rank(integer_in(line.after("Rank ")).value_or(0), host, integer_in(line.after(" device ")).value_or(-1),
                  line.after(" Group "),
                  bus_end == std::string::npos ? "" : trimmed(std::string_view(line.text).substr(bus_end + 1)));
  }

  void read_command(const Line& line, const Words& words) {
    const Shell::Seen seen = shell_.read(line);
    const auto program = std::ranges::find_if(words, [](std::string_view word) { return word.ends_with("_perf"); });
    const bool sets_nccl =
        std::ranges::any_of(seen.variables, [](const std::string& name) { return name.starts_with("NCCL_"); });
    if (seen.launches ? has_begun() : has_rows() && (sets_nccl || program != words.end())) conclude_run();
    if (program != words.end()) run_.command = program_in(*program);
  }

  bool has_rows() const { return row_ || !run_.rows.empty(); }
  bool has_begun() const { return has_rows() || !run_.hosts.empty(); }

  void finish_row() {
    if (!row_) return;
    NcclRow& row = run_.rows.emplace_back(parse_nccl_row(*row_, run_.titles));
    row.is_in_place = is_in_place_;
    row.last_line = last_line_;
    row_.reset();
  }

  Log& log_;
  NcclRun run_;
  std::optional<Line> row_;     // which later lines may go on with
  int last_line_ = 0;           // of that row
  std::vector<Line> messages_;  // since the last row; they may be of this run or of the next
  Facts version_;
  Shell shell_{nccl_tests_suite};
  std::set<std::string> hosts_;
  bool is_in_place_ = false;
  bool is_in_other_table_ = false;
};

void read_nccl_tests(const std::vector<Line>& lines, Log& log) {
  NcclReader reader(log);
  for (const Line& line : lines) reader.read(line);
  reader.conclude_run();
}

}  // namespace

const Suite nccl_tests_suite{"nccl-tests", [](std::string_view name) { return name.find("_perf") != name.npos; },
                             read_nccl_tests, is_nccl_tests_json, read_nccl_json};

}  // namespace collsim::logs
