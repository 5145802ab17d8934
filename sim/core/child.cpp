#include "core/child.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace collsim {
namespace {

// The last byte of an answer says what the rest is.
enum Outcome : char { returned, not_applicable, bad_input, failed_check, failed };

std::string answer_of(const std::function<std::string()>& work) {
  const auto marked = [](std::string text, Outcome outcome) { return std::move(text) + static_cast<char>(outcome); };
  try {
    return marked(work(), returned);
  } catch (const NotApplicable& error) {
    return marked(error.what(), not_applicable);
  } catch (const InputError& error) {
    return marked(error.what(), bad_input);
  } catch (const CheckError& error) {
    return marked(error.what(), failed_check);
  } catch (const std::exception& error) {
    return marked(error.what(), failed);
  }
}

bool write_all(int pipe, std::string_view rest) {
  while (!rest.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(pipe, rest.data(), rest.size()));
    if (written < 0) return false;
    rest.remove_prefix(written);
  }
  return true;
}

std::string read_all(int pipe) {
  std::string text;
  std::array<char, 1 << 16> block;
  for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(pipe, block.data(), block.size()))) > 0;)
    text.append(block.data(), got);
  return text;
}

int wait_for(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

}  // namespace

Child::Child(const std::function<std::string()>& work) {
  std::fflush(nullptr);  // or the child could write what is buffered a second time
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0 || (pid_ = fork()) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    _exit(write_all(ends[1], answer_of(work)) ? 0 : 1);  // not exit(): the destructors are the parent's to run
  }
  close(ends[1]);
  pipe_ = ends[0];
}

Child::~Child() {
  close(pipe_);
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait_for(pid_);
}

std::string Child::result() {
  std::string answer = read_all(pipe_);
  const int status = wait_for(std::exchange(pid_, 0));
  if (WIFSIGNALED(status))
    throw std::runtime_error(fmt::format("the process was ended by a signal ({})", strsignal(WTERMSIG(status))));
  if (status != 0 || answer.empty()) throw std::runtime_error("the process ended without an answer");
  const char outcome = answer.back();
  answer.pop_back();
  switch (outcome) {
    case returned: return answer;
    case not_applicable: throw NotApplicable(answer);
    case bad_input: throw InputError(answer);
    case failed_check: throw CheckError(answer);
    default: throw std::runtime_error(answer);
  }
}

}  // namespace collsim
