// Computes a formula a tile at a time, by calling a compiled loop for each step. Tiles stay in L1,
// and contiguous operands are read where they lie.
#pragma once

#include "cpu/driver/regions.hpp"
#include "cpu/map/step_kernels.hpp"

namespace sluice::detail {

class evaluation {
 public:
  using target = write_target;

  /// `types` are those that the results are stored as.
  evaluation(const operand_list<cpu>& inputs, const reduce_plan& plan, const dtype* types);

  /// Each thread needs this much room, on which `prepare` must be called first.
  [[nodiscard]] index buffer_bytes() const noexcept { return slots_ * slot_bytes_; }
  void prepare(std::byte* buffer) const;

  void write(const region& whole, const target* targets, std::byte* buffer) const;

 private:
  struct action {
    step does;  ///< the formula's, unless it has taken in a product or been taken in
    step_kernel kernel;
    packer convert;
    index slot;
    index value_size;
  };

  void take_in_products();
  [[nodiscard]] value_rows load(std::size_t number, const region& part, bool flat,
                                value_rows room) const;
  void write_piece(const region& part, const target* targets, std::byte* buffer) const;
  void store(std::size_t result, value_rows values, const region& part, const target& to,
             std::byte* spare) const;

  const operand_list<cpu>& inputs_;
  const formula& expression_;
  const reduce_plan& plan_;
  index capacity_;
  index slot_bytes_;
  index slots_ = 1;  // the first is spare room for storing
  std::array<dtype, most_formula_results> types_;
  std::array<packer, most_formula_results> storers_;
  boost::container::small_vector<action, 32> actions_;
};

}  // namespace sluice::detail
