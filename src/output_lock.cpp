// An output is replaced by renaming, so its lock is on a hidden file beside it. The kernel drops the lock with the
// process, and workers do not inherit it: a file that a kill leaves behind blocks nobody.
#include "output_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <vector>

#include "core/error.hpp"

namespace collsim::cli {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};

// What the process does as it ends. Workers are forked with a copy, which they must leave alone.
struct Cleanup {
  pid_t owner = getpid();
  std::vector<std::string> lock_files;
  std::string message;

  void remove_lock_files() const {
    if (getpid() == owner)
      for (const std::string& file : lock_files) unlink(file.c_str());
  }
  ~Cleanup() { remove_lock_files(); }
};

Cleanup& cleanup() {
  static Cleanup instance;
  return instance;
}

void end_by_signal(int number) {
  const Cleanup& last = cleanup();
  last.remove_lock_files();
  if (getpid() == last.owner && number != SIGPIPE)
    std::ignore = write(STDERR_FILENO, last.message.data(), last.message.size());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// The signals wait meanwhile, so that their handler never sees half a change. One that is ignored, as under nohup,
// stays so.
template <class Change>
void change_cleanup(Change change) {
  sigset_t held;
  sigset_t before;
  sigemptyset(&held);
  for (const int number : ending_signals) sigaddset(&held, number);
  sigprocmask(SIG_BLOCK, &held, &before);
  change(cleanup());
  for (const int number : ending_signals)
    if (std::signal(number, end_by_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

bool is_named(int descriptor, const std::string& path) {
  struct stat opened = {};
  struct stat named = {};
  return fstat(descriptor, &opened) != 0 || (stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino);
}

}  // namespace

void lock_output(const std::string& path) {
  std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  const std::string file = target.replace_filename("." + target.filename().string() + ".lock");
  if (std::ranges::count(cleanup().lock_files, file) > 0) return;
  for (;;) {
    const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0)
      throw InputError({path}, fmt::format("cannot write in the folder {}: {}; name an output elsewhere",
                                           target.parent_path().string(), std::strerror(errno)));
    // Any other failure means a file system without locks, which is no reason to refuse.
    if (lockf(descriptor, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN)) {
      close(descriptor);
      throw InputError({path}, "another collsim is writing this file; wait for it to end, or name another output");
    }
    if (is_named(descriptor, file)) {
      fchmod(descriptor, 0666);  // so that another user can take over after a kill
      return change_cleanup([&](Cleanup& last) { last.lock_files.push_back(file); });
    }
    close(descriptor);  // its last holder has just removed it
  }
}

void say_if_interrupted(const std::string& message) {
  change_cleanup([&](Cleanup& last) { last.message = message.empty() ? "" : "\n" + message + "\n"; });
}

}  // namespace collsim::cli
