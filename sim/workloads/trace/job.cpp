#include "workloads/trace/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "core/names.hpp"

namespace collsim::trace {
namespace {

using Role = Communication::Role;

void sort_by_rank(Job& job) {
  for (RankTrace& trace : job.traces) {
    if (!trace.rank && job.traces.size() > 1)
      throw InputError({trace.file},
                       fmt::format("{}; name one file, or a folder with one file for each rank",
                                   job.format == FileFormat::chakra ? "its name tells no rank, as PREFIX.RANK.et would"
                                                                    : "it has no 'distributedInfo' to tell its rank"));
    trace.rank = trace.rank.value_or(0);
  }
  std::ranges::stable_sort(job.traces, {}, &RankTrace::rank);
  if (const auto twin = std::ranges::adjacent_find(job.traces, {}, &RankTrace::rank); twin != job.traces.end())
    throw InputError({twin->file}, fmt::format("this and {} are both of rank {}; keep one recording in a folder",
                                               (twin + 1)->file, *twin->rank));
}

int world_size_of(const Job& job, std::optional<int> given) {
  const RankTrace* with_world_size = nullptr;
  Rank highest = 0;
  bool uses_all_ranks = false;
  for (const RankTrace& trace : job.traces) {
    if (trace.world_size && with_world_size && trace.world_size != with_world_size->world_size)
      throw InputError({trace.file},
                       fmt::format("it is of a job of {} ranks, but {} is of one of {}", *trace.world_size,
                                   with_world_size->file, *with_world_size->world_size));
    if (trace.world_size) with_world_size = &trace;
    highest = std::max(highest, *trace.rank);
    for (const ProcessGroup& group : trace.groups)
      for (const Rank member : group.members) highest = std::max(highest, member);
    for (const Communication& one : trace.communications) {
      highest = std::max(highest, one.peer);
      uses_all_ranks = uses_all_ranks || (one.role == Role::member && trace.groups[one.group].members.empty());
    }
  }
  const RankTrace& first = job.traces[0];
  if (!with_world_size && !given && job.traces.size() == 1 && uses_all_ranks)
    throw InputError({first.file},
                     "the file does not tell how many ranks its collectives are on; say so, as in ranks=8, "
                     "or name a folder with every rank's file");
  if (!with_world_size) return std::max(highest + 1, given.value_or(0));
  if (highest >= *with_world_size->world_size)
    throw InputError({with_world_size->file}, fmt::format("its world_size is {}, but the trace names rank {}",
                                                          *with_world_size->world_size, highest));
  return *with_world_size->world_size;
}

// In any other step, communication keeps its recorded duration.
void keep_common_steps(Job& job) {
  std::set<int64_t> common;
  for (const RankTrace& trace : job.traces) {
    std::set<int64_t> shared;
    for (const RecordedStep& step : trace.steps)
      if (&trace == job.traces.data() || common.contains(step.number)) shared.insert(step.number);
    if (shared.empty())
      throw InputError(
          {trace.file},
          fmt::format("it has no ProfilerStep in common with all lower ranks: it begins with #{}, and they share #{}",
                      trace.steps[0].number, *common.begin()));
    common = std::move(shared);
  }
  for (RankTrace& trace : job.traces) {
    if (std::erase_if(trace.steps, [&](const RecordedStep& step) { return !common.contains(step.number); }) > 0)
      job.warnings.emplace_back("steps that not every rank recorded are left out");
    std::ranges::sort(trace.steps, {}, &RecordedStep::number);
    std::erase_if(trace.communications, [&](const Communication& one) { return !common.contains(one.step); });
  }
}

// The members of a group issue its collectives in one order, and so do the two ends of messages with one tag.
class Matcher {
 public:
  explicit Matcher(Job& job) : job_(job) {}

  void match() {
    for (int trace = 0; trace < std::ssize(job_.traces); ++trace) {
      trace_of_[*job_.traces[trace].rank] = trace;
      add_parts_of(trace);
    }
    for (const auto& [key, by_rank] : sequences_) add_calls(std::get<0>(key), by_rank);
  }

 private:
  using PartsByRank = std::map<Rank, std::vector<Part>>;

  int number_of(std::vector<Rank> members) {
    const auto [known, is_new] = groups_.try_emplace(std::move(members), static_cast<int>(groups_.size()));
    if (is_new) job_.groups.push_back(known->first);
    return known->second;
  }

  int number_of(const ProcessGroup& group, const RankTrace& trace) {
    std::vector<Rank> members = group.members;
    if (members.empty()) {
      members.resize(job_.ranks);
      std::iota(members.begin(), members.end(), 0);
    }
    if (const std::set distinct(group.members.begin(), group.members.end());
        distinct.size() < group.members.size() || !(distinct.empty() || distinct.contains(*trace.rank)))
      throw InputError({trace.file}, fmt::format("its group '{}' lists a rank twice, or lacks its own rank, {}",
                                                 group.name, *trace.rank));
    return number_of(std::move(members));
  }

  void add_parts_of(int index) {
    RankTrace& trace = job_.traces[index];
    const Rank rank = *trace.rank;
    std::map<int, int> numbers;
    for (int place = 0; place < std::ssize(trace.communications); ++place) {
      Communication& one = trace.communications[place];
      const ProcessGroup& named = trace.groups[one.group];
      if (one.role != Role::member) {
        const int pair =
            number_of(one.role == Role::sender ? std::vector{rank, one.peer} : std::vector{one.peer, rank});
        if (one.peer != rank) sequences_[{pair, "", one.tag}][rank].push_back({index, place});
        continue;
      }
      if (!numbers.contains(one.group)) numbers[one.group] = number_of(named, trace);
      const int group = numbers[one.group];
      const int64_t members = std::ssize(job_.groups[group]);
      if (one.size && one.size_is_one_block) one.size = *one.size * members;
      if (one.collective == Collective::barrier) one.size = Bytes();
      if (one.size > largest_call)
        throw InputError(
            fmt::format("the {} is larger than {}", job_.describe({index, place}), to_string(largest_call)));
      if (members > 1) sequences_[{group, named.name, std::nullopt}][rank].push_back({index, place});
    }
  }

  void add_calls(int group, const PartsByRank& by_rank) {
    const auto& longest = *std::ranges::max_element(by_rank, {}, [](const auto& entry) { return entry.second.size(); });
    std::vector<Rank> recorded;
    std::ranges::copy_if(job_.groups[group], std::back_inserter(recorded),
                         [&](Rank rank) { return trace_of_.contains(rank); });
    std::ranges::sort(recorded);
    for (size_t place = 0; place < longest.second.size(); ++place) {
      const Part model = longest.second[place];
      MatchedCall call{job_[model].collective, group};
      for (const Rank rank : recorded) {
        const auto own = by_rank.find(rank);
        if (own == by_rank.end() || own->second.size() <= place)
          throw InputError({job_.traces[trace_of_[rank]].file},
                           fmt::format("the ranks do not match: rank {} has no counterpart to rank {}'s {}. A file may "
                                       "be cut off, or of another run",
                                       rank, longest.first, job_.describe(model)));
        add_part(own->second[place], model, call);
      }
      job_.calls.push_back(std::move(call));
    }
  }

  void add_part(Part part, Part model, MatchedCall& call) const {
    const Communication& own = job_[part];
    const bool may_differ = call.collective == Collective::alltoall || call.collective == Collective::gather ||
                            call.collective == Collective::scatter;
    if (own.collective != call.collective ||
        (!may_differ && own.size && job_[model].size && own.size != job_[model].size))
      throw InputError({job_.traces[part.trace].file},
                       fmt::format("the ranks do not match: where rank {} has {}, rank {} has {}. The files may be of "
                                   "different runs, or lack events",
                                   job_.rank_of(model), job_.describe(model), job_.rank_of(part), job_.describe(part)));
    call.size = std::max(call.size, own.size);
    call.parts.push_back(part);
  }

  Job& job_;
  std::map<Rank, int> trace_of_;
  std::map<std::vector<Rank>, int> groups_;
  /// By group, its name, and for messages the tag.
  std::map<std::tuple<int, std::string, std::optional<int64_t>>, PartsByRank> sequences_;
};

}  // namespace

std::string Job::describe(Part part) const {
  const Communication& one = (*this)[part];
  const std::string kind = one.role == Role::member   ? name_of(one.collective)
                           : one.role == Role::sender ? "send"
                                                      : "receive";
  const std::string peer =
      one.role == Role::member ? "" : fmt::format(" {} rank {}", one.role == Role::sender ? "to" : "from", one.peer);
  return fmt::format("{}{}{} ({}, {})", kind, one.size ? fmt::format(" of {} B", one.size->value()) : "", peer,
                     std::filesystem::path(traces[part.trace].file).filename().string(), one.place);
}

Job match_ranks(TraceFiles files, std::optional<int> ranks) {
  Job job{.format = files.format, .traces = std::move(files.traces), .warnings = std::move(files.warnings)};
  sort_by_rank(job);
  job.ranks = world_size_of(job, ranks);
  keep_common_steps(job);
  Matcher(job).match();
  for (RankTrace& trace : job.traces) {
    job.warnings.insert(job.warnings.end(), trace.warnings.begin(), trace.warnings.end());
    // So that the replay lasts as long as the rank's last step.
    Instant end;
    for (const RecordedStep& step : trace.steps) end.wait_for(step.end);
    trace.add({std::move(end)});
  }
  return job;
}

}  // namespace collsim::trace
