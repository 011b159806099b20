// A list of arrays is one upload, of a table that describes them, and one launch or two.
#include <algorithm>
#include <sluice/expressions/promotion.hpp>

#include "cuda/call.hpp"
#include "cuda/precompiled.hpp"
#include "cuda/staging.hpp"
#include "cuda/walk_builder.hpp"
#include "recipe.hpp"

namespace sluice::detail {
namespace {

using gpu::call;

class list_table {
 public:
  /// Its elements have type `read_as`, which for a complex list may be that of the parts.
  list_table(const array_list<cuda>& list, dtype read_as, bool has_packs)
      : size_(static_cast<index>(size_of(read_as))), has_packs_(has_packs) {
    entries_.reserve(list.entries.size() + 1);
    list.for_each([&](const raw_view<cuda>& x, std::size_t i) { add(x, static_cast<u32>(i)); });
    entries_.emplace_back().first_round = rounds_;
  }

  [[nodiscard]] u64 entries() const { return entries_.size() - 1; }
  [[nodiscard]] u64 rounds() const { return rounds_; }

  [[nodiscard]] std::vector<u64> words() const {
    const auto first = std::as_bytes(std::span(entries_));
    const auto second = std::as_bytes(std::span(axes_));
    std::vector<u64> all((first.size() + second.size()) / sizeof(u64));
    std::ranges::copy(second,
                      std::ranges::copy(first, reinterpret_cast<std::byte*>(all.data())).out);
    return all;
  }

 private:
  void add(const raw_view<cuda>& x, u32 position) {
    const index parts = static_cast<index>(x.element_size()) / size_;
    loop_nest loops{.rank = x.shape.rank + 1};
    operand_walk walk;
    for (std::size_t axis = 0; axis != x.shape.rank; ++axis) {
      loops.extent[axis] = x.shape.extent[axis];
      walk.stride[axis] = loops.extent[axis] > 1 ? x.shape.stride[axis] * parts : 0;
    }
    loops.extent[x.shape.rank] = parts;
    walk.stride[x.shape.rank] = 1;
    simplify(loops, {&walk, 1});

    gpu::list_entry& entry = entries_.emplace_back();
    entry.first = handle_cast<char>(x.data) + walk.offset * size_;
    entry.first_round = rounds_;
    entry.loose = static_cast<u64>(loops.size());
    entry.position = position;
    if (loops.rank > 1 || (loops.rank == 1 && walk.stride[0] != 1)) {
      entry.rank = static_cast<u32>(loops.rank);
      entry.first_axis = static_cast<u32>(axes_.size());
      for (std::size_t loop = loops.rank; loop-- != 0;) {
        axes_.push_back({gpu::divisor_of<u64>(static_cast<u64>(loops.extent[loop])),
                         walk.stride[loop] * size_});
      }
    } else if (const index start = address_of(entry.first).byte; has_packs_ && start % size_ == 0) {
      const auto per_pack = static_cast<u64>(gpu::pack_bytes / size_);
      const u64 head =
          std::min(static_cast<u64>((-start & (gpu::pack_bytes - 1)) / size_), entry.loose);
      entry.head = static_cast<u32>(head);
      entry.packs = (entry.loose - head) / per_pack;
      entry.loose -= entry.packs * per_pack;
    }
    rounds_ += std::max<u64>(1, divide_up(entry.packs, gpu::packs_per_round) +
                                    divide_up(entry.loose, gpu::loose_per_round));
  }

  index size_;
  bool has_packs_;
  u64 rounds_ = 0;
  std::vector<gpu::list_entry> entries_;
  std::vector<gpu::list_axis> axes_;
};

result<void> check_entries(const call& current, const array_list<cuda>& list) {
  result<void> valid;
  list.for_each([&](const raw_view<cuda>& entry, std::size_t) {
    // Asking the runtime about each of thousands would take longer than the kernel does.
    const bool is_known = list.are_owned && entry.space.device == current.device();
    if (valid && !is_known && entry.shape.size() != 0) valid = current.check_reachable(entry.data);
  });
  return valid;
}

/// A graph would keep a host address, so under capture the table goes in the parameters of kernels.
result<void> send(const call& current, char* destination, std::span<const u64> words) {
  const auto capturing = current.is_capturing();
  if (!capturing) return pass_on(capturing);
  if (!*capturing) return gpu::upload_staged(current, destination, std::as_bytes(words));
  int status = cudaSuccess;
  for (std::size_t sent = 0; status == cudaSuccess && sent != words.size();) {
    const std::size_t count =
        std::min<std::size_t>(words.size() - sent, gpu::table_piece::most_words);
    gpu::table_piece piece{destination + sent * sizeof(u64), static_cast<u32>(count), {}};
    std::ranges::copy(words.subspan(std::exchange(sent, sent + count), count), piece.word);
    status = gpu::launch_table_piece(piece, current.stream());
  }
  return current.check(status, "sending a list to the device");
}

/// Calls `use(walk, site, states)` with the table on the device, and room for so many bytes for
/// each warp and for each entry.
template <class Use>
result<void> with_table(const call& current, const list_table& table, std::size_t state_size,
                        Use use) {
  constexpr u64 warps_per_block = gpu::block_threads / gpu::warp_threads;
  auto site = current.site_for(divide_up(table.rounds(), warps_per_block));
  if (!site) return pass_on(site);
  const u64 rounds_per_warp = divide_up(table.rounds(), site->blocks * warps_per_block);
  const u64 warps = divide_up(table.rounds(), rounds_per_warp);
  site->blocks = static_cast<u32>(divide_up(warps, warps_per_block));

  const std::vector<u64> words = table.words();
  const std::size_t table_bytes = words.size() * sizeof(u64);
  const auto memory = backend<cuda>{{current.device(), current.stream()}}.allocate(
      current.operation(), table_bytes + (warps + table.entries()) * state_size, lifetime::call);
  if (!memory) return pass_on(memory);
  char* first = handle_cast<char>(memory->data());
  return send(current, first, words).and_then([&] {
    return use(gpu::list_walk{first, table.entries(), rounds_per_warp, static_cast<u32>(warps)},
               *site, first + table_bytes);
  });
}

}  // namespace

result<void> backend<cuda>::reduce_list(const array_list<cuda>& list, const reducer_choice& choice,
                                        const raw_view<cuda>& output) const {
  return call::on(list.operation, space, [&](const call& current) -> result<void> {
    auto valid =
        check_entries(current, list).and_then([&] { return current.check_reachable(output.data); });
    if (!valid) return valid;
    const reducer_facts facts = with_wide_value(list.type, [&]<class Value>(Value) {
      return with_norm_reducer<Value>(choice,
                                      []<class Reducer>(Reducer) { return facts_of<Reducer>; });
    });
    const auto launch = [&](const gpu::list_job& job, gpu::launch_site site) {
      return current.check(gpu::launch_list(job, site, gpu::element_kind_of(list.type), choice),
                           "launching a kernel");
    };
    const auto run = [&](const gpu::list_walk& walk, gpu::launch_site site, char* states) {
      const bool of_each = output.shape.rank == 1;
      const index stride = of_each && output.shape.extent[0] > 1 ? output.shape.stride[0] : 0;
      gpu::list_job job{walk,
                        states,
                        of_each,
                        false,
                        handle_cast<char>(output.data),
                        stride * static_cast<index>(output.element_size()),
                        gpu::format_of(output.type)};
      return launch(job, site).and_then([&] {
        job.merges = true;
        return launch(job, {of_each ? site.blocks : 1, site.stream});
      });
    };
    return with_table(current, list_table(list, list.type, !facts.is_heavy), facts.state_size, run);
  });
}

result<void> backend<cuda>::clip_list(const array_list<cuda>& list,
                                      const clip_rule<cuda>& rule) const {
  return call::on(list.operation, space, [&](const call& current) {
    const dtype real = real_type_of(list.type);
    const raw_view<cuda> pending =
        rule.pending_total != nullptr ? *rule.pending_total : raw_view<cuda>{};
    return with_table(
        current, list_table(list, real, true), 0,
        [&](const gpu::list_walk& walk, gpu::launch_site site, char* /*states*/) {
          const gpu::clip_job job{walk, rule.limit, rule.total, handle_cast<char>(pending.data),
                                  pending.type == dtype::float32};
          return current.check(gpu::launch_clip(job, site, gpu::element_kind_of(real)),
                               "launching a kernel");
        });
  });
}

}  // namespace sluice::detail
