#pragma once

#include <string>
#include <vector>

namespace collsim::cli {

/// Throws InputError if the path's extension promises another format than that of `extensions`, of which the first
/// is the output's and all are advised. An extension that names no format, such as .out, .dat or .txt, suits any
/// output.
void require_extension(const std::string& path, const std::vector<std::string>& extensions);

/// Throws InputError if the extension promises a format that no command writes.
void refuse_foreign_extension(const std::string& path);

}  // namespace collsim::cli
