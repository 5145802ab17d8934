#include "sweep/shard.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr int64_t max_shards = 1'000'000;

std::optional<int> whole_number(std::string_view text) {
  const std::optional<int> number = whole_word_as<int>(text);
  return number >= 0 ? number : std::nullopt;
}

Shard checked(int64_t number, int64_t count, const std::string& source) {
  if (number < 1 || number > count || count > max_shards)
    throw InputError(
        fmt::format("{}: there is no shard {}/{}; I/N needs 1 <= I <= N <= {}", source, number, count, max_shards));
  return {static_cast<int>(number), static_cast<int>(count)};
}

std::optional<int64_t> variable(const char* name) {
  const char* text = std::getenv(name);
  if (!text) return std::nullopt;
  if (const auto number = whole_number(text)) return *number;
  throw InputError(fmt::format("--shard auto: {} is '{}', which is not a whole number", name, text));
}

std::optional<Shard> task_shard(const char* rank_name, const char* size_name) {
  const auto rank = variable(rank_name);
  const auto size = variable(size_name);
  if (!rank || !size) return std::nullopt;
  return checked(*rank + 1, *size, fmt::format("{} and {}", rank_name, size_name));
}

std::optional<Shard> array_shard() {
  const auto id = variable("SLURM_ARRAY_TASK_ID");
  const auto count = variable("SLURM_ARRAY_TASK_COUNT");
  if (!id || !count) return std::nullopt;
  const int64_t step = std::max<int64_t>(1, variable("SLURM_ARRAY_TASK_STEP").value_or(1));
  const int64_t first = variable("SLURM_ARRAY_TASK_MIN").value_or(0);
  if (const auto last = variable("SLURM_ARRAY_TASK_MAX"); last && *last != first + (*count - 1) * step)
    throw InputError("--shard auto: the indices of the job array are not evenly spaced; give --shard I/N");
  return checked((*id - first) / step + 1, *count, "the Slurm job array");
}

}  // namespace

std::string to_string(Shard shard) { return fmt::format("{}/{}", shard.number, shard.count); }

Shard parse_shard(const std::string& text) {
  const size_t slash = text.find('/');
  const auto number = whole_number(text.substr(0, slash));
  const auto count = whole_number(slash == text.npos ? "" : text.substr(slash + 1));
  if (!number || !count) throw InputError(fmt::format("--shard needs I/N, such as 3/8, or auto, but is '{}'", text));
  return checked(*number, *count, "--shard");
}

// MPI comes before Slurm, since mpirun inside a Slurm job starts more processes than Slurm knows of.
Shard shard_from_environment() {
  const std::optional<Shard> job = array_shard();
  std::optional<Shard> task = task_shard("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  if (!task) task = task_shard("PMI_RANK", "PMI_SIZE");
  if (!task) task = task_shard("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  if (!task && !job) task = task_shard("SLURM_PROCID", "SLURM_NTASKS");
  if (!task && !job)
    throw InputError("--shard auto found no Slurm job array, srun or mpirun in the environment; give --shard I/N");
  const Shard outer = job.value_or(Shard());
  const Shard inner = task.value_or(Shard());
  return checked(int64_t{outer.number - 1} * inner.count + inner.number, int64_t{outer.count} * inner.count,
                 "--shard auto");
}

std::string shard_path(const std::string& path, Shard shard) {
  return std::filesystem::path(path).replace_extension(fmt::format("shard-{}-of-{}.json", shard.number, shard.count));
}

}  // namespace collsim
