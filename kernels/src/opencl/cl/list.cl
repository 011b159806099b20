// A launch over a list has a job for each entry, in the order of their groups.

INLINE __global const struct job* job_of_group(__global const struct job* jobs, long count,
                                               long group) {
  long number = 0;
  for (long beyond = count; beyond - number > 1;) {
    const long middle = (number + beyond) / 2;
    if (jobs[middle].share.first_group <= group) {
      number = middle;
    } else {
      beyond = middle;
    }
  }
  return jobs + number;
}
