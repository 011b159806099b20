// Spares iamax the chunks that cannot hold its answer. Their inf-norm shows which those are, and
// needs no logical indices, so it can merge loops, read halves and skip gaps where a search cannot.
#pragma once

#include "cpu/tile_reducer.hpp"

namespace sluice::detail {

class search_screen {
 public:
  /// Whether one can be made for this job. It may still turn out to be no quicker.
  [[nodiscard]] static bool may_suit(const cpu_reduction& search) noexcept;

  search_screen(const cpu& space, const cpu_reduction& search);

  [[nodiscard]] bool is_quicker() const noexcept { return is_quicker_; }

  /// What one thread knows of the chunks that it has taken, in order.
  struct progress {
    u64 largest = 0;  ///< as bits
    index searched = 0;
    index skipped = 0;
  };

  /// Whether an earlier chunk beats this one. If not, the caller must search it. `buffer` is the
  /// search's.
  [[nodiscard]] bool rules_out(index chunk, progress& so_far, std::byte* buffer) const;

 private:
  static constexpr reducer_choice inf_norm{statistic::norm, __builtin_inf()};

  reducer_set reducers_;
  reduce_plan plan_;
  schedule work_;
  cpu_reduction job_;
  bool is_quicker_;
  bool earlier_wins_ties_;
};

}  // namespace sluice::detail
