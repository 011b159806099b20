// The CPU backend's thresholds. Results depend on those that shape chunks and batches, and none
// depends on the thread count, so neither do the bits of a result.
#pragma once

#include <algorithm>
#include <bit>

#include "reduce_plan.hpp"

namespace sluice::detail::cpu_tuning {

/// Tests and benchmarks change this. No call may be running when they do.
inline constinit step_choice steps = step_choice::by_size;

inline bool must_plan() noexcept { return steps == step_choice::two; }

/// Additions in a row into one accumulator. With the tree above them, this bounds the error.
inline constexpr index chain_length = 32;

/// A core fetches from memory a fifth to a half faster if it reads four places at once, a little
/// of each in turn, than if it reads one. They must be some pages apart: this many bytes at least.
inline constexpr index streams = 4;
inline constexpr index shortest_stream = 8192;
inline constexpr index shortest_sparse_stream = index{1} << 17;  ///< of elements loaded one by one

/// The two arrays of a difference or a dot product make the streams between them.
constexpr index streams_of(bool reads_two) { return reads_two ? streams / 2 : streams; }

/// The buffer that other layouts and element types are packed into. It stays in L1.
inline constexpr index tile_bytes = 8192;

/// The buffer of each of a formula's live values.
inline constexpr index step_bytes = 4096;

/// Columns are reduced in blocks of at most this many rows and columns. One that is packed has
/// half the columns at most, to stay in L2, and one that is gathered is kept within the third size.
inline constexpr index block_rows = 64;
inline constexpr index group_rows = block_rows / streams;
inline constexpr index block_columns = 2048;
inline constexpr index short_block_bytes = 16384;

/// Each row of a block of columns is fetched this many cache lines ahead.
inline constexpr index column_lines_ahead = 8;

/// Short columns are read this many rows at a time.
inline constexpr index band_rows = 8;

/// Short rows are fetched this far ahead, and their results half as far, in an input of this size.
/// In L2 that would only cost time.
inline constexpr index prefetch_bytes = 4096;
inline constexpr index smallest_prefetched = index{1} << 21;

/// A batch of this many vectors pays for making tables of powers.
inline constexpr index fewest_tabled_vectors = 16;

/// Short lines of halves are widened this many at a time. For an extreme or its position, rows of
/// up to the second length count as short.
inline constexpr index widened_values = 4096;
inline constexpr index longest_widened_ranking = 512;

/// A plain row with more bytes is reduced as a run of its own. The second limit is for an input too
/// large for the cache.
inline constexpr index longest_line = 2048;
inline constexpr index longest_streamed_line = 32768;

/// Rows of at most this many bytes, for each part of a value, are read side by side.
inline constexpr index longest_short_row = 256;

/// So many rows make the streams between them.
inline constexpr index fewest_streamed_lines = 16;
inline constexpr index most_streamed_lines = 64;

/// The most elements of a block that is reduced, and of a run that is searched, with no plan.
inline constexpr index small_block = 4096;
inline constexpr index small_search = index{1} << 16;

/// The extreme of a run of at most this many vectors is found with no plan.
inline constexpr index longest_keyed_run = 96;

/// Shorter rows are packed as columns, and fewer columns as rows, if the other way is long enough.
inline constexpr index shortest_row = 32;
inline constexpr index fewest_columns = 16;
inline constexpr index long_enough = 256;

/// Rows of at most so many values are folded into longer ones, if there are enough to pay for
/// merging their states.
inline constexpr index widest_folded = 64;
inline constexpr index longest_fold = 256;
inline constexpr index shortest_folded = 4096;
inline constexpr index largest_folded_state = 32;

constexpr index rows_in_fold(index width) {
  return std::min<index>(32, std::bit_floor(static_cast<unsigned>(longest_fold / width)));
}

/// Elements at most this many bytes apart are read with their gaps, in runs that span this many.
inline constexpr index longest_step = 64;
inline constexpr index shortest_stepped_run = 1024;

/// Each lane keeps its own position along rows of at most this many vectors. Longer ones are
/// searched again only where they hold the best so far, which is then seldom.
inline constexpr index longest_tracked_row = 1024;

/// A small search reads twice, so it takes in gaps only between rows at most this many elements
/// apart. It loads single elements only from rows of at most the second length.
inline constexpr index longest_searched_step = 4;
inline constexpr index longest_picked_row = 4;

/// A search of n chunks in random order must look into about ln n of them, so it screens them only
/// if they are many. It stops once it has searched this many more than it has skipped.
inline constexpr index fewest_screened_chunks = 16;
inline constexpr index screen_patience = 6;

/// Short rows are ruled out of a search this many bytes at a time.
inline constexpr index screened_bytes = 2048;

/// A plane of rows with fewer elements is packed together with its neighbours.
inline constexpr index smallest_plane = 128;

/// A chunk is reduced by one thread. Larger inputs get larger chunks, not more of them.
inline constexpr index smallest_chunk = index{1} << 16;
inline constexpr index most_chunks = 512;

/// A chunk has this many elements for each of its results, so partial states stay under 1% of the
/// input.
inline constexpr index shortest_chunk = 1024;

/// A thread is worth waking for this many bytes.
inline constexpr index bytes_per_thread = index{1} << 19;

/// Threads help each other with shares of at least this many chunks. With fewer, agreeing who takes
/// which costs more than it saves.
inline constexpr index smallest_helped_share = 8;

/// A share is taken in this many helpings, which bounds the wait for the last one. Threads beyond
/// the second number double up on shares.
inline constexpr index helpings_in_share = 32;
inline constexpr index most_shares = 128;

/// A copy is split into chunks of this many words, and transposed in squares of this side.
inline constexpr index copy_chunk = index{1} << 19;
inline constexpr index transpose_side = 64;

/// Columns are fetched this many ahead of those being transposed.
inline constexpr index transposed_ahead = 16;

}  // namespace sluice::detail::cpu_tuning
