// What the host tells a kernel. This is both C++ and OpenCL C, and every field is 64 bits, so that
// the two lay it out alike.

// NOLINTBEGIN(performance-enum-size): it is C
enum { most_loops = 9, most_reducer_slots = 6 };

/// How a result is stored, unless it is that many of its bytes.
enum { stored_as_float16 = -1, stored_as_bfloat16 = -2 };
// NOLINTEND(performance-enum-size)

/// n / extent = (high half of 2 n * multiplier) >> shift
struct job_loop {
  long extent;
  long multiplier;
  long shift;
};

/// Loops run from the innermost: first the `rank` that are walked, then those that tell results
/// apart. One of the former is cut, so that an item is a batch of elements along it.
struct job_walk {
  long items;
  long rank;
  long full_rank;
  long cut_loop;
  long cut_extent;
  long lead;     // along the cut loop, from one item to the next
  long spacing;  // and from one of an item's packs to the next
  long is_contiguous;
  long integer_bytes;  // where all integer types share the kernel; negative for a signed one
  struct job_loop loop[most_loops];
};

/// How an input, the logical index or an output follows the walk. The results of a reduction are
/// counted in bytes, and all else in elements.
struct job_track {
  long first;
  long step;  // along the cut loop; of a result, how it is stored
  long stride[most_loops];
};

/// A tile is the results that one work-group has, and several groups may each have a split of it.
struct job_share {
  long results;
  long count;    // of the elements that make one result
  long repeats;  // how many copies of what is read they are
  long width;    // of a tile
  long splits;
  long merges;        // in the second step: how many states each result has from the first
  long keeps_states;  // for the second step, instead of finishing them
  long gives_state;   // as the one result
  // Of an entry of a list: where its groups and its states start, and which buffer it is in.
  long first_group;
  long first_state;
  long buffer;
  // In a group of several work-items, `lanes` of them share a result.
  long lanes;
  long lane_shift;
  long team_shift;
};

/// The bits of a reducer's members.
struct job_reducer {
  unsigned long slot[most_reducer_slots];
};
