#include <fmt/core.h>

#include <filesystem>

#include "check/check.hpp"
#include "workloads/workload.hpp"

namespace collsim {
namespace {

// Without a size, a file runs at its smallest, where it is least likely to hang.
std::string hang_at_largest_size(const ScheduleFile& file, Call call) {
  const Bytes largest = std::min(file.most.value_or(16_GiB), 16_GiB);
  call.count = largest / call.element / blocks_in_size(call.collective, call.ranks);
  try {
    file.check_runtime(call);
  } catch (const CheckError&) {
    return fmt::format("the file allows larger sizes, at which it deadlocks; see size={}", exact_text(largest));
  }
  return "";
}

class FileWorkload : public Workload {
 public:
  const char* key() const override { return "schedule"; }
  void declare(Keys& keys) override {
    keys.add("schedule", name_, as::unread(), "An MSCCL, GOAL or YAML file to replay in place of an algorithm");
  }

  void complete(Request& request, FileCache& files) override {
    request.refuse({"algorithm"}, "'schedule'; to compare them, write cases: [{schedule: FILE}, {algorithm: NAME}]");
    file_ = files.schedule(name_);
    multiple_ = count_multiple(file_->schedule);
    const Call& own = file_->schedule.call;
    if (request.collective.value_or(own.collective) != own.collective)
      request.fail("collective", fmt::format("the collective of {} is {}", name_.text, name_of(own.collective)));
    if (request.job.ranks.value_or(own.ranks) != own.ranks)
      request.fail("ranks", fmt::format("{} is for {} ranks", name_.text, own.ranks));
    if (multiple_ == 0 && (request.size || request.count) && own.collective != Collective::barrier)
      request.fail(request.size ? "size" : "count", fmt::format("the sizes in {} are fixed", name_.text));
    request.collective = own.collective;
    request.job.ranks = own.ranks;
    if (!request.written.find("buffers")) request.buffers = own.layout;
    if (!request.written.find("root")) request.root = own.root;
    request.library = request.library.value_or(file_->schedule.library);
    request.algorithm = std::filesystem::path(name_.text).filename().string();
  }

  Work build(const Request& request, const Platform& /*platform*/, Result& result) const override {
    const Call call = call_for(request);
    result.set_sizes(call);
    result.selected = request.algorithm;
    warn(call, request, result);
    Work work{.schedule = resized(file_->schedule, call), .source = name_.text};
    for (GroupCall& made : work.schedule.program.calls)
      if (made.library == work.schedule.library) made.library = request.effective_library();
    work.schedule.library = request.effective_library();
    try {
      if (file_->check_runtime) file_->check_runtime(call);
    } catch (const CheckError& error) {
      throw CheckError(name_.text + ": " + error.what());
    }
    return work;
  }

  void add_figures(Result& result, const Schedule& schedule, const Platform& platform) const override {
    if (schedule.call.product) new_summa_workload()->add_figures(result, schedule, platform);
  }

 private:
  // The size is rounded down to one at which every range of the file is whole elements.
  Call call_for(Request request) const {
    Call own = file_->schedule.call;
    if (own.product) return own;
    if (multiple_ == 0) {
      own.root = request.call(own.ranks, own.element).root;
      return own;
    }
    const Bytes element = request.written.find("dtype") ? request.element() : own.element;
    const Bytes smallest = element * multiple_ * blocks_in_size(own.collective, own.ranks);
    if (!request.size && !request.count)
      request.count = std::max(own.count, ceil_div(file_->least.value(), smallest.value()) * multiple_);
    Call call = request.call(own.ranks, element);
    call.count -= call.count % multiple_;
    if (call.count == 0)
      throw NotApplicable(fmt::format("{} needs a size of {} or more, for an element in each of its chunks", name_.text,
                                      to_string(smallest)));
    return call;
  }

  void warn(const Call& call, const Request& request, Result& result) const {
    const ScheduleFile& file = *file_;
    for (const std::string& warning : file.warnings) result.warn(warning);
    if (!states_its_purpose(file.schedule))
      result.warn("the data flow was not verified, since the file does not say what it computes");
    else if (call.size() < file.least || call.size() > file.most.value_or(call.size()))
      result.warn(fmt::format("{} is meant for {} {}", request.algorithm, file.least.value(),
                              file.most ? fmt::format("to {} bytes", file.most->value()) : "bytes or more"));
    if (file.check_runtime && !request.size && !request.count) result.warn(hang_at_largest_size(file, call));
  }

  Value name_;
  std::shared_ptr<const ScheduleFile> file_;
  Count multiple_ = 0;
};

}  // namespace

std::unique_ptr<Workload> new_file_workload() { return std::make_unique<FileWorkload>(); }

}  // namespace collsim
