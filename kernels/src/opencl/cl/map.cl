// Writes every element of a view. Its track follows the inputs' and an unused one.

INLINE void run(__global const struct job* job, const buffers* in, long group,
                __local void* unused) {
  __global const struct job_walk* walk = &job->walk;
  // Alone, a work-item takes `width` items in a row, and in a group, one.
  const long first = group * job->share.width + get_local_id(0);
  const long last = min(first + (IN_GROUPS ? 1 : job->share.width), walk->items);
  for (long number = first; number < last; ++number) {
    item at = locate(walk, job->track, INPUTS + 2, 0, walk->rank, number);
    for (int t = 0; t < INPUTS + 2; ++t) at.offset[t] += job->track[t].first;
    const int count = count_of(walk, at.room);
    values batch;
    fetch(&batch, job, in, at.offset, count);
    const long step = job->track[INPUTS + 1].step;
    if (step == 1) {
      EACH(k) write(in, at.offset[INPUTS + 1] + POSITION(k, walk->spacing), batch.of0[k]);
    } else {
      EACH(k) write(in, at.offset[INPUTS + 1] + POSITION(k, walk->spacing) * step, batch.of0[k]);
    }
  }
}
