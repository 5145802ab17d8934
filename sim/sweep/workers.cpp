#include "sweep/workers.hpp"

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <memory>
#include <system_error>
#include <utility>

#include "core/child.hpp"

namespace collsim {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds tick_period{50};
constexpr int64_t reserve_divisor = 8;

class WorkerPool {
 public:
  WorkerPool(const Tasks& tasks, size_t jobs)
      : tasks_(tasks),
        jobs_(jobs),
        allowed_(jobs),
        reserve_(tasks.free_memory() / reserve_divisor),
        waiting_(tasks.numbers.begin(), tasks.numbers.end()) {}

  void run() {
    Clock::time_point next_tick = Clock::now() + tick_period;
    while (!waiting_.empty() || !busy_.empty()) {
      while (!waiting_.empty() && busy_.size() < allowed_) start_next();
      if (!waiting_.empty() || Clock::now() >= next_tick) idle_.clear();
      collect();
      if (Clock::now() < next_tick) continue;
      next_tick = Clock::now() + tick_period;
      if (busy_.size() > 1 && tasks_.free_memory() < reserve_) postpone_newest();
      tasks_.tick();
    }
  }

 private:
  struct Assignment {
    std::unique_ptr<Worker> worker;
    size_t task;
  };

  void start_next() {
    if (idle_.empty() && !spawn_worker()) return;
    busy_.push_back({std::move(idle_.back()), waiting_.front()});
    idle_.pop_back();
    waiting_.pop_front();
    busy_.back().worker->ask(std::to_string(busy_.back().task));
  }

  // If the system allows no more processes, those that there are do the work.
  bool spawn_worker() {
    try {
      idle_.push_back(std::make_unique<Worker>([this, is_new = true](const std::string& task) mutable {
        if (std::exchange(is_new, false)) volunteer_for_oom_killer();
        return tasks_.work(std::stoul(task));
      }));
      return true;
    } catch (const std::system_error&) {
      if (busy_.empty()) throw;
      jobs_ = allowed_ = busy_.size();
      return false;
    }
  }

  void collect() {
    std::vector<pollfd> sockets;
    sockets.reserve(busy_.size());
    for (const Assignment& assignment : busy_) sockets.push_back({assignment.worker->descriptor(), POLLIN});
    if (poll(sockets.data(), sockets.size(), tick_period.count()) <= 0) return;
    for (size_t i = 0; i < sockets.size(); ++i)
      if (sockets[i].revents != 0) finish(std::move(busy_[i]));
    std::erase_if(busy_, [](const Assignment& assignment) { return !assignment.worker; });
  }

  void finish(Assignment assignment) {
    allowed_ = std::min(jobs_, allowed_ + 1);
    std::string answer;
    try {
      answer = assignment.worker->result();
    } catch (const std::bad_alloc&) {
      return tasks_.failed(assignment.task, "out of memory for the result");
    } catch (const std::exception& error) {
      return tasks_.failed(assignment.task, error.what());
    }
    idle_.push_back(std::move(assignment.worker));
    tasks_.finished(assignment.task, answer);
  }

  void postpone_newest() {
    waiting_.push_front(busy_.back().task);
    busy_.pop_back();
    allowed_ = busy_.size();
  }

  const Tasks& tasks_;
  size_t jobs_;
  size_t allowed_;  ///< fewer than `jobs_` while memory is short
  Bytes reserve_;
  std::deque<size_t> waiting_;
  std::vector<Assignment> busy_;  ///< oldest first
  std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace

void run_in_workers(const Tasks& tasks, int jobs) { WorkerPool(tasks, std::max(jobs, 1)).run(); }

}  // namespace collsim
