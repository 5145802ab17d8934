#include <algorithm>
#include <cmath>
#include <utility>

#include "calibration/logs/nccl_run.hpp"
#include "calibration/logs/readers.hpp"

namespace collsim::logs {
namespace {

// Unsigned and small float types take the time of any other of their width.
const std::map<std::string_view, std::pair<const char*, Bytes>> nccl_types{
    {"float", {"float32", 4_B}},   {"float32", {"float32", 4_B}},   {"double", {"float64", 8_B}},
    {"float64", {"float64", 8_B}}, {"half", {"float16", 2_B}},      {"float16", {"float16", 2_B}},
    {"bf16", {"bfloat16", 2_B}},   {"bfloat16", {"bfloat16", 2_B}}, {"f8e4m3", {"float8", 1_B}},
    {"f8e5m2", {"float8", 1_B}},   {"fp8_e4m3", {"float8", 1_B}},   {"fp8_e5m2", {"float8", 1_B}},
    {"char", {"int8", 1_B}},       {"int8", {"int8", 1_B}},         {"uint8", {"int8", 1_B}},
    {"int", {"int32", 4_B}},       {"int32", {"int32", 4_B}},       {"uint32", {"int32", 4_B}},
    {"int64", {"int64", 8_B}},     {"uint64", {"int64", 8_B}}};

bool starts_nccl_row(const Words& words) {
  return words.size() >= 3 && integer_in(words[0]) >= 0 && integer_in(words[1]) >= 0 && nccl_types.contains(words[2]);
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
  const auto& [dtype, element] = nccl_types.at(words[2]);
  NcclRow row{line.number, Bytes(integer_in(words[0]).value_or(0)), integer_in(words[1]).value_or(0), dtype, element};
  size_t next = 3;
  if (next < words.size() && !number_in(words[next])) row.sums = words[next++] != "none";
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

class NcclReader {
 public:
  explicit NcclReader(Log& log) : log_(log) {}

  void read(const Line& whole) {
    const Line line = without_message(whole);
    const Words words = line.words();
    if (starts_nccl_row(words)) {
      finish_row();
      row_ = line;
    } else if (row_ && !words.empty() && number_in(words[0]) && line.has(".")) {
      row_->text += " " + line.text;
    } else if (!words.empty()) {
      read_remark(line, words);
    }
    if (line.text.size() < whole.text.size()) read_message(whole);
    read_version(whole);
  }

  void finish_run() {
    finish_row();
    run_.variables.insert(exported_.begin(), exported_.end());
    seats_.clear();
    if (release_) run_.setup["software.nccl.version"] = "2." + std::to_string(*release_);
    add_nccl_run(std::exchange(run_, {}), log_);
  }

 private:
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

  void read_message(const Line& line) {
    if (line.has(" set by environment to ") && line.has("INFO NCCL_")) {
      run_.variables[std::string(line.after("INFO NCCL_"))] = line.after(" set by environment to ");
    } else if (line.has(" Bytes -> Algo ") && !integer_in(line.after(" Algo "))) {
      const Words words = line.words();
      const auto unit = std::find(words.begin() + 1, words.end(), "Bytes");
      if (const auto size = integer_in(*(unit - 1)))
        run_.choices[Bytes(*size)] = {{"ALGO", std::string(line.after(" Algo "))},
                                      {"PROTO", std::string(line.after(" proto "))}};
    }
  }

  // "NCCL version 2.22.3+cuda12.4", or "nccl-library=22902". It holds until the next.
  void read_version(const Line& line) {
    std::optional<int64_t> release;
    if (const std::string_view rest = line.after("NCCL version 2."); !rest.empty())
      release = integer_in(rest.substr(0, rest.find('.')));
    if (const std::string_view code = line.after("nccl-library=2"); code.size() == 4)
      release = integer_in(code.substr(0, 2));
    if (release < 0 || release > 99 || release == release_) return;
    if (has_rows()) finish_run();
    release_ = release;
  }

  void read_remark(const Line& line, const Words& words) {
    if (line.has("Avg bus bandwidth")) return finish_run();
    if (line.has("Collective test concluded")) return;
    if (line.has("Collective test starting:")) {
      if (has_begun() || !run_.program.empty()) finish_run();
      run_.program = program_in(line.after("starting:"));
    } else if (line.has("nThread ") && line.has("nGpus ")) {
      if (has_begun()) finish_run();
      for (size_t i = 1; i + 1 < words.size(); ++i)
        if (words[i] == "iters:" && words[i - 1] != "warmup" && words[i - 1] != "agg")
          run_.facts["iterations"] = words[i + 1];
      if (const auto gpus = integer_in(line.after("nGpus ")); gpus > 0 && gpus <= 1024)
        run_.setup["software.nccl.gpus_per_thread"] = line.after("nGpus ");
    } else if (line.has("Blocking Enabled")) {
      run_.facts["iterations"] = "1";
    } else if (line.has(" Pid ") && line.has(" device ") && integer_in(line.after("Rank ")) >= 0) {
      if (has_rows()) finish_run();
      read_rank(line);
    } else if (line.has("algbw") && line.has("busbw") && line.has(" count ")) {
      finish_row();
      run_.titles.assign(words.begin(), words.end());
    } else {
      read_command(line, words);
      read_variables(line, words);
    }
  }

  void read_rank(const Line& line) {
    const int64_t rank = std::min<int64_t>(integer_in(line.after("Rank ")).value_or(0), 1 << 30);
    const std::string host(line.after(" on "));
    run_.hosts[rank] = host;
    hosts_.insert(host.substr(0, host.find('.')));
    run_.groups.emplace(line.after(" Group "));
    const int64_t device = integer_in(line.after(" device ")).value_or(-1) % 1024;
    if (rank == run_.hosts.rbegin()->first) run_.last_device = device;
    // A launcher may show each rank its GPU as device 0, but no other number can be a host's twice.
    if (device > 0 && seats_.try_emplace({host, device}, rank).first->second != rank) run_.hosts_are_alike = true;
  }

  void read_command(const Line& line, const Words& words) {
    const auto program = std::ranges::find_if(words, [](std::string_view word) { return word.ends_with("_perf"); });
    if (program == words.end()) return;
    const std::optional<Facts> job = launched_job(line);
    if (job ? has_begun() : has_rows()) finish_run();
    run_.command = program_in(*program);
    if (job && job->contains("nodes")) run_.facts["nodes"] = job->at("nodes");
  }

  // An export, a heading or a line of `env` holds until the next; a variable on a command line, for that run.
  void read_variables(const Line& line, const Words& words) {
    const bool is_comment = line.text.starts_with('#');
    const bool unsets = line.has("unset ");
    const bool exports = line.has("export ") || unsets;
    if (is_comment && exports) return;
    for (std::string_view word : words) {
      if (word.starts_with("NCCL_"))
        word.remove_prefix(5);
      else if (!is_comment)
        continue;
      const std::string name(word.substr(0, word.find('=')));
      if (!is_choice(name) || (name == word && !unsets)) continue;
      if (has_begun()) finish_run();
      std::string value(word.substr(std::min(word.size(), name.size() + 1)));
      std::erase_if(value, [](char c) { return c == '"' || c == '\''; });
      (exports || is_comment || words.size() == 1 ? exported_ : run_.variables)[name] = value;
    }
  }

  static bool is_choice(const std::string& name) {
    return name == "ALGO" || name == "PROTO" || name == "MIN_NCHANNELS" || name == "MAX_NCHANNELS";
  }

  static std::string program_in(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return std::string(name.substr(0, name.rfind("_perf")));
  }

  bool has_rows() const { return row_ || !run_.rows.empty(); }
  bool has_begun() const { return has_rows() || !run_.hosts.empty(); }

  void finish_row() {
    if (row_) run_.rows.push_back(parse_nccl_row(*row_, run_.titles));
    row_.reset();
  }

  Log& log_;
  NcclRun run_;
  std::optional<Line> row_;  // which later lines may go on with
  std::optional<int64_t> release_;
  Facts exported_;
  std::set<std::string> hosts_;
  std::map<std::pair<std::string, int64_t>, int64_t> seats_;
};

}  // namespace

void read_nccl_tests(const std::vector<Line>& lines, Log& log) {
  NcclReader reader(log);
  for (const Line& line : lines) reader.read(line);
  reader.finish_run();
}

}  // namespace collsim::logs
