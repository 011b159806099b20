// The reducers of one pass. A tile's states are an array for each reducer, one after another.
#pragma once

#include <sluice/expressions/promotion.hpp>

#include "cpu/kernels.hpp"
#include "reduce_plan.hpp"

namespace sluice::detail {

class reducer_set {
 public:
  explicit reducer_set(const cpu_reducer& only) noexcept : size_(1) { members_[0] = &only; }

  reducer_set(const reduce_problem<cpu>& problem, choice_list choices)
      : size_(choices.size()), choice_(size_ == 1 ? choices.data() : nullptr) {
    for (std::size_t k = 0; k != size_; ++k) {
      const dtype type = problem.inputs.type(k);
      members_[k] = &make_reducer(rooms_[k], recipe_for(choices[k], type, problem.count()),
                                  problem.inputs.recipe != nullptr ? carrier_of(type) : type);
    }
  }

  reducer_set(const reducer_set&) = delete;
  reducer_set& operator=(const reducer_set&) = delete;
  ~reducer_set() = default;

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  const cpu_reducer& operator[](std::size_t k) const noexcept { return *members_[k]; }

  /// Null unless there is just one reducer, and it is built in.
  [[nodiscard]] const reducer_choice* only_choice() const noexcept { return choice_; }

  [[nodiscard]] reducer_facts facts() const noexcept { return facts_of_all(*this); }

  /// Of the widest values that any of them reads.
  [[nodiscard]] index value_size() const noexcept {
    std::size_t widest = 0;
    for (std::size_t k = 0; k != size_; ++k) widest = std::max(widest, size_of(members_[k]->reads));
    return static_cast<index>(widest);
  }

  /// Where a reducer's states start, in a tile of this width.
  [[nodiscard]] index offset_of(std::size_t part, index width) const noexcept {
    index offset = 0;
    for (std::size_t k = 0; k != part; ++k)
      offset += divide_up(width * members_[k]->facts.state_size, 8) * 8;
    return offset;
  }

 private:
  std::size_t size_;
  const reducer_choice* choice_ = nullptr;
  std::array<const cpu_reducer*, most_parts> members_;
  std::array<reducer_room, most_parts> rooms_;
};

}  // namespace sluice::detail
