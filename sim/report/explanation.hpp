#pragma once

#include "core/json.hpp"
#include "report/advice.hpp"
#include "report/cases.hpp"
#include "report/traced_run.hpp"
#include "run/rate_cap.hpp"

namespace collsim {

/// The time that a critical path, or a part of it, spends on each term.
struct TermTimes {
  std::string name;
  std::array<Seconds, names_of(Term{}).size()> times{};

  Seconds& operator[](Term term) { return times[static_cast<size_t>(term)]; }
  Seconds operator[](Term term) const { return times[static_cast<size_t>(term)]; }
};

struct Bottleneck {
  std::string cause;  ///< "links", "rate_cap", or a term other than transfer and contention
  Seconds time;
};

struct TextbookTime {
  Seconds from;      ///< if every message were as fast as the fastest
  Seconds to;        ///< or as slow as the slowest
  Seconds left_out;  ///< what the call spends on things that no formula has
};

/// Why a point takes the time that its result reports; docs/explain.md defines the fields.
struct Explanation {
  Result result;
  Seconds path;
  TermTimes terms;  ///< of the whole path, under the algorithm's name
  std::vector<TermTimes> phases;
  std::optional<Bottleneck> bottleneck;
  std::optional<RateCap> rate_cap;
  std::optional<LinkUse> busiest_link;
  Rank most_loaded_rank = 0;
  std::optional<TextbookTime> textbook;
  std::optional<Seconds> lower_bound;
  std::vector<std::pair<std::string, std::string>> findings;  ///< a topic and a sentence
};

/// One job, and the algorithms that do it.
struct JobExplanation {
  std::string question;
  std::vector<Explanation> explanations;
  std::vector<std::pair<std::string, std::string>> left_out;  ///< an algorithm that gave no time, and why
  std::optional<Advice> advice;
};

/// The result must be done.
Explanation explain(const TracedRun& traced, const Result& result, const std::string& name);
JobExplanation explain(const JobGroup& group, const std::vector<Request>& points, const std::vector<Result>& results);

/// Which term decides between the two fastest, and what the slowest costs; nothing if there are fewer.
std::optional<std::string> verdict_on(const std::vector<Explanation>& explanations);

Json to_json(const Explanation& explanation);

/// What `collsim explain` writes.
std::string explanations_json(const std::vector<JobExplanation>& jobs);
std::string explanations_text(const std::vector<JobExplanation>& jobs);

}  // namespace collsim
