#include "extensions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/files.hpp"
#include "core/names.hpp"

namespace collsim::cli {
namespace {

struct FileFormat {
  std::string name;
  std::vector<std::string> extensions;
  std::string hint;  ///< how to get such a file
  bool is_written = false;
};

const FileFormat* format_of(const std::string& extension) {
  static const std::vector<FileFormat> formats{
      {"JSON", {".json"}, "", true},
      {"CSV", {".csv"}, "", true},
      {"YAML", {".yaml", ".yml"}, "", true},
      {"XML", {".xml"}, "", true},
      {"HTML", {".html", ".htm", ".xhtml"}, "HTML is written with --report", true},
      {"Graphviz's DOT", {".dot", ".gv"}, "DOT is written by `collsim platform show --graphviz`", true},
      {"a picture",
       {".png", ".svg", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".eps", ".ps", ".pdf"},
       "charts are written with --report FILE.html, and a machine is drawn by `collsim platform show --graphviz`"},
      {"a spreadsheet", {".xlsx", ".xls", ".ods"}, "a spreadsheet opens results that are written to FILE.csv"},
      {"a compressed file", {".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip", ".7z", ".tar"}, "compress it afterwards"},
      {"a document format", {".md", ".rst", ".tex", ".rtf", ".doc", ".docx", ".odt", ".ppt", ".pptx", ".ipynb"}},
      {"a data format",
       {".tsv", ".jsonl", ".ndjson", ".toml", ".parquet", ".feather", ".arrow", ".h5", ".hdf5", ".nc", ".npy", ".npz",
        ".pkl", ".pickle", ".mat", ".sqlite", ".db"},
       "results can be written to FILE.csv or FILE.json"},
      {"a GOAL schedule", {".goal"}}};
  const auto found = std::ranges::find_if(
      formats, [&](const FileFormat& format) { return std::ranges::count(format.extensions, extension) > 0; });
  return found == formats.end() ? nullptr : &*found;
}

const FileFormat* format_promised_by(const std::string& path) {
  return is_special_file(path) ? nullptr : format_of(lower_case(std::filesystem::path(path).extension().string()));
}

// ".txt, .csv or .json"
std::string listed(std::vector<std::string> extensions) {
  const std::string last = extensions.back();
  extensions.pop_back();
  return extensions.empty() ? last : join(extensions, ", ") + " or " + last;
}

std::string with_hint(const std::string& message, const FileFormat& format) {
  return format.hint.empty() ? message : message + "\n  " + format.hint;
}

}  // namespace

void require_extension(const std::string& path, const std::vector<std::string>& extensions) {
  const FileFormat* promised = format_promised_by(path);
  const FileFormat* own = format_of(extensions[0]);
  if (!promised || promised == own) return;
  const std::string message = fmt::format("the name promises {}, but this output is written as {}; end the name in {}",
                                          promised->name, own ? own->name : "plain text", listed(extensions));
  throw InputError({path}, own && own->name == "HTML" ? message : with_hint(message, *promised));
}

void refuse_foreign_extension(const std::string& path) {
  if (const FileFormat* promised = format_promised_by(path); promised && !promised->is_written)
    throw InputError({path}, with_hint(fmt::format("the name promises {} that collsim does not write; give the "
                                                   "output another extension",
                                                   promised->name),
                                       *promised));
}

}  // namespace collsim::cli
