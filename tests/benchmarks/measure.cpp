#include "measure.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

namespace collsim::bench {
namespace {

Seconds seconds_of(timeval time) { return Seconds(time.tv_sec) + microseconds(time.tv_usec); }

}  // namespace

Cost run_once(const std::string& command) {
  std::array<int, 2> ends{};
  const pid_t pid = pipe(ends.data()) == 0 ? fork() : -1;
  if (pid < 0) throw std::runtime_error("cannot start a process");
  if (pid == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(1);
  }
  close(ends[1]);
  std::string output;
  std::array<char, 4096> block;
  for (ssize_t got = 0; (got = read(ends[0], block.data(), block.size())) > 0;) output.append(block.data(), got);
  close(ends[0]);
  int status = 0;
  rusage usage{};
  wait4(pid, &status, 0, &usage);
  if (status != 0) throw std::runtime_error(command + " failed:\n" + output);
  return {seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), 1_KiB * usage.ru_maxrss, output};
}

Cost best_of(int runs, Seconds patience, const std::string& command) {
  Cost best = run_once(command);
  // A virtual machine's host may supply memory only when it is first touched, at a cost that rivals the run's own.
  const int least_runs = best.peak > 1_GiB ? 2 : 1;
  Seconds spent = best.cpu;
  for (int done = 1; done < least_runs || (done < runs && spent < patience); ++done) {
    const Cost next = run_once(command);
    spent += next.cpu;
    best = {std::min(best.cpu, next.cpu), std::min(best.peak, next.peak), next.output};
  }
  return best;
}

}  // namespace collsim::bench
