#include "schedule/formats/goal.hpp"

#include <fmt/core.h>

#include <deque>
#include <numeric>
#include <queue>

#include "schedule/formats/goal_parser.hpp"

namespace collsim {
namespace {

using goal::Statement;
using enum Statement::Verb;

// LogGOPSim lets a send up to this size complete without its receiver.
constexpr int64_t most_buffered_bytes = 65'535;

struct Match {
  std::optional<size_t> partner;
  int round = 1;  ///< one more than the receives that it follows
};

std::string lack_of_partner(const Statement& lone) {
  return fmt::format("{} has no {} rank {} with tag {}", lone.name(),
                     lone.verb == send ? "matching recv on" : "matching send from", lone.peer,
                     lone.tag == goal::any ? "-1" : std::to_string(static_cast<uint64_t>(lone.tag)));
}

// Messages match first come, first served, and a schedule needs its pairs before it is timed. So they are those of a
// run in which only computations take time.
class Matcher {
 public:
  explicit Matcher(const goal::Text& text)
      : statements_(text.statements),
        matches_(statements_.size()),
        missing_(statements_.size()),
        sent_(text.ranks),
        posted_(text.ranks) {
    for (const Statement& statement : statements_)
      for (const Statement::Waiter& waiter : statement.waiters) ++missing_[waiter.statement];
    for (size_t id = 0; id < statements_.size(); ++id)
      if (missing_[id] == 0) agenda_.emplace(0, id, false);
  }

  std::vector<Match> run() {
    while (!agenda_.empty()) {
      const auto [time, id, finishes] = agenda_.top();
      agenda_.pop();
      now_ = time;
      notify(id, finishes);
      if (!finishes) start(id);
    }
    // What a deadlock holds back still gets its partner, so that the checker can name the cycle.
    for (size_t id = 0; id < statements_.size(); ++id)
      if (missing_[id] > 0 && statements_[id].verb != calc) offer(id);
    require_partners();
    return std::move(matches_);
  }

 private:
  // A send may stay unreceived, unless something waits for it to meet its receiver.
  void require_partners() const {
    std::optional<size_t> first_send;
    for (size_t id = 0; id < statements_.size() && !first_send; ++id)
      if (statements_[id].verb == send && !matches_[id].partner) first_send = id;
    for (size_t id = 0; id < statements_.size(); ++id) {
      const Statement& lone = statements_[id];
      if (lone.verb == calc || matches_[id].partner || is_buffered(id)) continue;
      if (lone.verb == recv)
        throw CheckError(lack_of_partner(lone) +
                         (first_send ? "\n  " + lack_of_partner(statements_[*first_send]) : ""));
      if (!std::ranges::all_of(lone.waiters, &Statement::Waiter::only_start))
        throw CheckError(lack_of_partner(lone) + ", so it never completes, and what requires it never runs");
    }
  }

  bool is_buffered(size_t id) const {
    return statements_[id].verb == send && statements_[id].amount <= most_buffered_bytes;
  }

  void start(size_t id) {
    const Statement& statement = statements_[id];
    if (statement.verb == calc) {
      agenda_.emplace(now_ + static_cast<double>(statement.amount), id, true);
      return;
    }
    if (is_buffered(id)) agenda_.emplace(now_, id, true);
    if (!offer(id)) return;
    const size_t partner = *matches_[id].partner;
    const auto [sender, receiver] = statement.verb == send ? std::pair(id, partner) : std::pair(partner, id);
    matches_[receiver].round = std::max(matches_[receiver].round, matches_[sender].round + 1);
    agenda_.emplace(now_, receiver, true);
    if (!is_buffered(sender)) agenda_.emplace(now_, sender, true);
  }

  void notify(size_t id, bool finished) {
    for (const Statement::Waiter& waiter : statements_[id].waiters) {
      if (waiter.only_start == finished) continue;
      matches_[waiter.statement].round = std::max(matches_[waiter.statement].round, matches_[id].round);
      if (--missing_[waiter.statement] == 0) agenda_.emplace(now_, waiter.statement, false);
    }
  }

  bool offer(size_t id) {
    const bool sends = statements_[id].verb == send;
    const Rank at = sends ? statements_[id].peer : statements_[id].rank;
    std::deque<size_t>& others = (sends ? posted_ : sent_)[at];
    const auto partner = std::ranges::find_if(others, [&](size_t other) {
      const Statement& message = statements_[sends ? id : other];
      const Statement& wanted = statements_[sends ? other : id];
      return (wanted.peer == goal::any || wanted.peer == message.rank) &&
             (wanted.tag == goal::any || wanted.tag == message.tag);
    });
    if (partner == others.end()) {
      (sends ? sent_ : posted_)[at].push_back(id);
      return false;
    }
    matches_[id].partner = *partner;
    matches_[*partner].partner = id;
    others.erase(partner);
    return true;
  }

  using Entry = std::tuple<double, size_t, bool>;  // when a statement starts, or if true finishes

  const std::vector<Statement>& statements_;
  std::vector<Match> matches_;
  std::vector<int> missing_;
  std::vector<std::deque<size_t>> sent_;    ///< by receiver: the sends that lack a partner
  std::vector<std::deque<size_t>> posted_;  ///< and the receives
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> agenda_;
  double now_ = 0;
};

class Translator {
 public:
  explicit Translator(const goal::Text& text)
      : statements_(text.statements),
        matches_(Matcher(text).run()),
        schedule_{.call = {.collective = Collective::custom, .ranks = text.ranks, .element = 1_B}},
        begin_(statements_.size()),
        end_(statements_.size()) {}

  ScheduleFile run() {
    schedule_.phase_named("goal");
    std::vector<size_t> ids(statements_.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::ranges::stable_sort(ids, {}, [&](size_t id) { return matches_[id].round; });
    for (const size_t id : ids) {
      if (statements_[id].verb == calc) add_computation(id);
      if (statements_[id].verb == send) add_message(id, matches_[id].partner);
    }
    for (const size_t id : ids)
      if (std::ranges::any_of(statements_[id].waiters, &Statement::Waiter::only_start)) mark_start(id);
    for (const size_t id : ids)
      for (const Statement::Waiter& waiter : statements_[id].waiters)
        schedule_.require(waiter.only_start ? delivered(begin_[id].op()) : end_[id], begin_[waiter.statement]);
    name_operations(schedule_, std::move(names_));
    ScheduleFile file{std::move(schedule_)};
    if (!unreceived_.empty())
      file.warnings.push_back(lack_of_partner(statements_[unreceived_[0]]) +
                              (unreceived_.size() == 1 ? "; it is sent all the same"
                                                       : fmt::format("; it and {} more like it are sent all the same",
                                                                     unreceived_.size() - 1)));
    return file;
  }

 private:
  OpId add(size_t id, Operation operation, Traits traits, std::string name) {
    traits.round = matches_[id].round;
    traits.source_lane = statements_[id].cpu;
    operation.traits = schedule_.add(std::move(traits));
    names_.push_back(std::move(name));
    const OpId op = schedule_.add(operation);
    begin_[id] = {op, Step::send};
    return op;
  }

  void add_computation(size_t id) {
    const Statement& work = statements_[id];
    const Seconds duration(static_cast<double>(work.amount) / 1e9);
    end_[id] = delivered(add(id, Operation::on(work.rank, Action::compute), {.duration = duration}, work.name()));
  }

  void add_message(size_t sender, std::optional<size_t> receiver) {
    const Statement& from = statements_[sender];
    const Statement& to = statements_[receiver.value_or(sender)];
    if (from.amount > to.amount)
      throw CheckError(
          fmt::format("{} has {} bytes, but {} has room for {}", from.name(), from.amount, to.name(), to.amount));
    const OpId op =
        add(sender,
            Operation::copy({from.rank, Buffer::input, 0, from.amount}, {from.peer, Buffer::output, 0, from.amount}),
            {.transport = from.amount <= most_buffered_bytes || !receiver ? Transport::buffered : Transport::message,
             .target_lane = receiver ? to.cpu : 0,
             .rail = from.nic},
            receiver ? fmt::format("the message from {} to {}", from.name(), to.name()) : from.name());
    end_[sender] = released(op);
    if (!receiver) return unreceived_.push_back(sender);
    begin_[*receiver] = {op, Step::receive};
    end_[*receiver] = delivered(op);
  }

  // Posting a receive or beginning to compute is no event of a schedule, so a wait stands in front.
  void mark_start(size_t id) {
    const Gate gate = begin_[id];
    const Statement& statement = statements_[id];
    const OpId mark = add(id, Operation::on(statement.rank, Action::wait), {}, "the start of " + statement.name());
    schedule_.require(delivered(mark), gate);
  }

  const std::vector<Statement>& statements_;
  const std::vector<Match> matches_;
  Schedule schedule_;
  std::vector<Gate> begin_;  ///< by statement
  std::vector<Event> end_;
  std::vector<std::string> names_;
  std::vector<size_t> unreceived_;
};

}  // namespace

ScheduleFile read_goal(const std::string& text, const std::string& path) {
  const goal::Text parsed = goal::parse(text, path);
  return Translator(parsed).run();
}

}  // namespace collsim
