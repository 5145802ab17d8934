#include "core/child.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace collsim {
namespace {

// The last byte of an answer says what the rest is.
enum Outcome : char { returned, not_applicable, bad_input, failed_check, out_of_memory, failed };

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
  } catch (const std::bad_alloc&) {
    return marked("", out_of_memory);
  } catch (const std::exception& error) {
    return marked(error.what(), failed);
  }
}

// Calls `move(position, length)`, a send or a receive, until all is through or the other end has gone.
template <class Move>
bool move_all(size_t size, Move move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = TEMP_FAILURE_RETRY(move(done, size - done));
    if (moved <= 0) return false;
    done += moved;
  }
  return true;
}

// A message is its length, then its bytes.
void send_message(int socket, const std::string& text) {
  const auto put = [&](const char* data, size_t size) {
    return move_all(size, [&](size_t at, size_t rest) { return send(socket, data + at, rest, MSG_NOSIGNAL); });
  };
  const size_t size = text.size();
  if (put(reinterpret_cast<const char*>(&size), sizeof size)) put(text.data(), size);
}

std::optional<std::string> receive_message(int socket) {
  const auto take = [&](char* data, size_t size) {
    return move_all(size, [&](size_t at, size_t rest) { return recv(socket, data + at, rest, 0); });
  };
  size_t size = 0;
  if (!take(reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  std::string text(size, '\0');
  if (!take(text.data(), size)) return std::nullopt;
  return text;
}

int wait_for(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

}  // namespace

Worker::Worker(const std::function<std::string(const std::string&)>& serve) {
  std::fflush(nullptr);  // or the child could write what is buffered a second time
  const pid_t parent = getpid();
  std::array ends{-1, -1};
  pid_ = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
  if (pid_ < 0) {
    const int cause = errno;
    for (const int end : ends) close(end);
    throw std::system_error(cause, std::generic_category(), "cannot start a process");
  }
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    if (getppid() == parent)
      while (const auto request = receive_message(ends[1]))
        send_message(ends[1], answer_of([&] { return serve(*request); }));
    _exit(0);  // not exit(): the destructors are the parent's to run
  }
  close(ends[1]);
  socket_ = ends[0];
}

Worker::~Worker() {
  close(socket_);
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait_for(pid_);
}

void Worker::ask(const std::string& request) { send_message(socket_, request); }

std::string Worker::result() {
  std::string answer = receive_message(socket_).value_or("");
  if (answer.empty()) {
    const int status = pid_ == 0 ? 0 : wait_for(std::exchange(pid_, 0));
    if (!WIFSIGNALED(status)) throw std::runtime_error("the process ended without an answer");
    throw std::runtime_error(fmt::format("the process was ended by a signal ({}){}", strsignal(WTERMSIG(status)),
                                         WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : ""));
  }
  const char outcome = answer.back();
  answer.pop_back();
  switch (outcome) {
    case returned: return answer;
    case not_applicable: throw NotApplicable(answer);
    case bad_input: throw InputError(answer);
    case failed_check: throw CheckError(answer);
    case out_of_memory: throw std::bad_alloc();
    default: throw std::runtime_error(answer);
  }
}

}  // namespace collsim
