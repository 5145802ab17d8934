#include "engine/operation_pages.hpp"

#include <algorithm>
#include <numeric>

#include "schedule/traffic.hpp"

namespace collsim {
namespace {

// The price is added, unless one of the latest equals it.
uint32_t place_of(const OperationPages::Price& price, std::vector<OperationPages::Price>& prices) {
  constexpr size_t most_searched = 8;
  const auto latest = std::span(prices).last(std::min(most_searched, prices.size()));
  if (const auto equal = std::find(latest.rbegin(), latest.rend(), price); equal != latest.rend())
    return static_cast<uint32_t>(&*equal - prices.data());
  prices.push_back(price);
  return static_cast<uint32_t>(prices.size() - 1);
}

}  // namespace

OperationPages::OperationPages(const Schedule& schedule, const Costs& costs, Timeline& timeline)
    : schedule_(schedule),
      costs_(costs),
      timeline_(timeline),
      pages_(schedule.operations.size() / page_size + 1),
      is_held_(schedule.operations.size()) {
  for (uint32_t kind = 0; kind < schedule.dependencies().by_kind().size(); ++kind) {
    const auto note = [kind](std::vector<Slice>& slices, uint32_t id) {
      if (slices.empty() || slices.back().end != id || slices.back().kind != kind) slices.push_back({kind, id, id});
      ++slices.back().end;
    };
    schedule.dependencies().by_kind()[kind].for_each([&](const Numbered<Dependency>& one) {
      note(pages_[one.event.op() / page_size].by_event, one.id);
      note(pages_[one.gate.op() / page_size].by_gate, one.id);
      if (one.gate.stage() == Step::send) is_held_[one.gate.op()] = true;
    });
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

void OperationPages::add(const ScheduledOp& op, Page& page) {
  CostModel& model = costs_.of(op);
  const auto first_link = static_cast<uint32_t>(page.links.size());
  const auto part_for = [&](const Flow& flow) {
    page.links.insert(page.links.end(), flow.resources.begin(), flow.resources.end());
    return Price::Part{flow.bytes, flow.cap, static_cast<uint32_t>(flow.resources.size())};
  };
  const Seconds landing = model.landing(op);
  const Transfer moved = model.transfer(op);
  const Price price{overheads_.of(op),          moved.latency,          landing,
                    part_for(moved.flow),       part_for(moved.beside), moved.flow.weight,
                    schedule_.is_two_sided(op), op.count > 0,           op.action == Action::compute};
  page.operations.push_back({op.from, op.to, place_of(price, page.prices), first_link});

  if (op.is_local()) return;
  const int tier = model.count_on_links(op, moved, static_cast<double>(schedule_.times(op)), timeline_.link_bytes);
  for_each_hop(schedule_, op, [&](const Hop& hop) { timeline_.tier_bytes[tier] += hop.bytes; });
}

void OperationPages::fill(Page& page, const Index& index) {
  const Count end = std::min<Count>(page.first + page_size, static_cast<Count>(schedule_.operations.size()));
  page.operations.clear();
  page.operations.reserve(end - page.first);
  page.prices.clear();
  page.links.clear();
  schedule_.operations.for_each({page.first, end}, [&](const ScheduledOp& op) { add(op, page); });

  const auto for_each_in = [&](const std::vector<Slice>& slices, auto visit) {
    for (const Slice slice : slices)
      schedule_.dependencies().by_kind()[slice.kind].for_each({slice.begin, slice.end}, visit);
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
