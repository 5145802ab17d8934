#include "engine/operation_pages.hpp"

#include <numeric>

namespace collsim {

OperationPages::OperationPages(const Schedule& schedule, const Costs& costs)
    : schedule_(schedule),
      costs_(costs),
      pages_(schedule.operations.size() / page_size + 1),
      is_held_(schedule.operations.size()) {
  for (uint32_t kind = 0; kind < schedule.dependencies().by_kind().size(); ++kind) {
    const auto note = [kind](std::vector<Slice>& slices, uint32_t id) {
      if (slices.empty() || slices.back().end != id || slices.back().kind != kind) slices.push_back({kind, id, id});
      ++slices.back().end;
    };
    for (const Numbered<Dependency>& one : schedule.dependencies().by_kind()[kind]) {
      note(pages_[one.event.op() / page_size].by_event, one.id);
      note(pages_[one.gate.op() / page_size].by_gate, one.id);
      if (one.gate.stage() == Step::send) is_held_[one.gate.op()] = true;
    }
  }
}

const OperationPages::Page& OperationPages::open(OpId op) {
  Index& index = pages_[op / page_size];
  if (index.page) return *index.page;
  if (spare_.empty()) spare_.push_back(std::make_unique<Page>());
  index.page = std::move(spare_.back());
  spare_.pop_back();
  index.page->first = op - op % page_size;
  fill(*index.page, index);
  return *index.page;
}

void OperationPages::retire(const Page& page, size_t operations) {
  Index& index = pages_[page.first / page_size];
  index.retired += operations;
  if (index.retired == page.operations.size()) spare_.push_back(std::exchange(index, {}).page);
}

void OperationPages::fill(Page& page, const Index& index) const {
  const Count end = std::min<Count>(page.first + page_size, static_cast<Count>(schedule_.operations.size()));
  page.operations.clear();
  page.operations.reserve(end - page.first);
  for (const ScheduledOp& op : schedule_.operations.slice({page.first, end}))
    page.operations.push_back({op, costs_.of(op).handshake(op), schedule_.is_two_sided(op)});

  const auto for_each_in = [&](const std::vector<Slice>& slices, auto visit) {
    for (const Slice slice : slices)
      for (const Dependency& one : schedule_.dependencies().by_kind()[slice.kind].slice({slice.begin, slice.end}))
        visit(one);
  };
  const uint32_t base = 3 * page.first;
  page.waits.assign(3 * page.operations.size(), 0);
  for_each_in(index.by_gate, [&](const Dependency& one) { ++page.waits[one.gate.index() - base]; });
  // Counted two places ahead, so that filling the groups leaves each start where it belongs.
  page.starts.assign(3 * page.operations.size() + 2, 0);
  for_each_in(index.by_event, [&](const Dependency& one) { ++page.starts[one.event.index() - base + 2]; });
  std::partial_sum(page.starts.begin(), page.starts.end(), page.starts.begin());
  page.waiters.resize(page.starts.back());
  for_each_in(index.by_event,
              [&](const Dependency& one) { page.waiters[page.starts[one.event.index() - base + 1]++] = one.gate; });
}

}  // namespace collsim
