#pragma once

#include <string>

namespace collsim::test {

/// The sanitized build is some twenty times slower, so the longest loops take fewer cases there.
#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

/// A path in the source tree.
std::string source_path(const std::string& relative);

/// A path in the folder of third-party data beside the source tree.
std::string shared_path(const std::string& relative);

/// For a test that needs a program or a library: `if (!available(...)) return;`. Its absence is reported as a skip,
/// or in CI as a failure.
bool available(bool is_there, const std::string& what);
bool program_available(const std::string& program);
/// The third-party data is not ours to publish, so its absence is a skip in CI too. If the folder is there, it must be
/// whole.
bool shared_available();

/// A temporary folder, removed with the object.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string path(const std::string& name = "") const { return path_ + "/" + name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;

 private:
  std::string path_;
};

struct Output {
  int status = 0;
  std::string out;
  std::string err;
};

Output run_shell(const std::string& command);

/// The path of the collsim binary.
std::string binary();

/// Runs that binary; the shell splits the arguments.
Output run_cli(const std::string& arguments);

}  // namespace collsim::test
