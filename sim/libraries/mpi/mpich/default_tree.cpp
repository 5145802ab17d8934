#include "libraries/mpi/mpich/default_tree.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <sstream>

#include "core/files.hpp"

namespace collsim {
namespace {

constexpr Release oldest_mpich{4, 0};

// Never the system's library, unless that is the one in use: another release's tree breaks the barrier.
std::string library_path(const std::optional<Installation>& installation) {
  std::vector<std::filesystem::path> folders;
  if (installation) {
    const std::filesystem::path prefix = std::filesystem::canonical(installation->program).parent_path().parent_path();
    for (const char* folder : {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"})
      folders.push_back(prefix / folder);
  } else if (const char* listed = std::getenv("LD_LIBRARY_PATH")) {
    std::istringstream list(listed);
    for (std::string folder; std::getline(list, folder, ':');) folders.emplace_back(folder);
  }
  for (const char* name : {"libmpich.so.12", "libmpi.so.12", "libmpich.so"})
    for (const std::filesystem::path& folder : folders)
      if (std::error_code error; std::filesystem::exists(folder / name, error)) return folder / name;
  throw InputError(fmt::format(
      "MPICH's rules must be merged into its default ones, but {}; put the MPICH that will load them first on PATH, "
      "or give --mpich-defaults the path of its libmpi.so.12 or generic.json",
      installation ? "no library was found beside " + installation->program : "no mpichversion is on PATH"));
}

// The library embeds the tree as one string; a JSON file is such a string as it is.
Json tree_in(const std::string& path) {
  const std::string bytes = read_file(path);
  if (bytes.find(", from collsim (format: ") != bytes.npos)
    throw InputError({path}, "this tree is already tuned; give MPICH's library or its generic.json");
  for (size_t at = 0; (at = bytes.find("algorithm=MPIR_Bcast_intra_binomial", at)) != bytes.npos;) {
    const size_t begin = bytes.rfind('\0', at) + 1;
    at = bytes.find('\0', at);
    if (Json tree = json_in(bytes.substr(begin, at - begin)); tree.is_object()) return tree;
  }
  throw InputError({path}, "this holds no selection tree of MPICH 4 or later");
}

// The one leaf in which the trees of 4.0 to 5.0 differ.
Json barrier_leaf(Release release) {
  if (release < mpich_4_1) return {{"algorithm=MPIR_Barrier_intra_dissemination", Json::object()}};
  return {{"algorithm=MPIR_Barrier_intra_k_dissemination", {{"k=2", Json::object()}}}};
}

void replace_leaf(Json& tree, const Json& old_leaf, const Json& new_leaf) {
  if (tree == old_leaf)
    tree = new_leaf;
  else if (tree.is_object())
    for (Json& branch : tree) replace_leaf(branch, old_leaf, new_leaf);
}

}  // namespace

MpichDefaults mpich_defaults(const ExportOptions& options) {
  const std::optional<Installation> found =
      options.mpich_defaults.empty() ? find_installation("mpichversion") : std::nullopt;
  const std::optional<Release> named = options.release ? options.release
                                       : found         ? std::optional(found->release)
                                                       : std::nullopt;
  if (named && *named < oldest_mpich)
    throw InputError("collsim writes rules for MPICH 4.0 and later, and this is " + to_string(*named));

  MpichDefaults defaults{.path = options.mpich_defaults.empty() ? library_path(found) : options.mpich_defaults};
  defaults.tree = tree_in(defaults.path);
  const bool is_new = json_text(defaults.tree).find("MPIR_Barrier_intra_k_dissemination") != std::string::npos;
  const Release own = is_new ? mpich_4_1 : oldest_mpich;
  defaults.release = named.value_or(own);
  if (is_new != (defaults.release >= mpich_4_1)) {
    if (!options.release)
      throw InputError({defaults.path}, fmt::format("this is not the library of MPICH {}, which {} reports; name that "
                                                    "one with --mpich-defaults",
                                                    to_string(defaults.release), found->program));
    replace_leaf(defaults.tree, barrier_leaf(own), barrier_leaf(defaults.release));
  }
  defaults.origin = options.release ? ", as stated"
                    : found         ? ", as " + found->program + " reports"
                    : is_new        ? " or later, to judge by its tree"
                                    : ", to judge by its tree";
  return defaults;
}

}  // namespace collsim
