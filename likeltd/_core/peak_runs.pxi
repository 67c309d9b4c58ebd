# From the positions' factors to the tables of the genotype sum, and from its posteriors back to the positions.
#
# A *run* is a stretch of alleles that share positions. Walking along it (stutter_walk.pxi) sums out which of them
# each person carries, and leaves a table of 3^U totals. A run of one allele is such a table already.

cdef struct PeakBlock:
    Chains chains
    Summed summed
    WalkSpace space
    const int* runs  # [steps, LANES] the run that sits here, or -1
    const int* chain  # [runs]
    const int* run_bounds  # [runs + 1] each run's rows
    Row* rows
    const int** current  # [rows, entries] each entry's place in a table of priors
    const double* prior  # [rows, 3^U]
    const int* bounds  # [rows + 1] each row's positions
    Position* positions


cdef int prepare_peak_block(PeakBlock* block, list owner, given, int contributors, int replicates) except -1:
    cdef Py_ssize_t n, runs = len(given.chain), rows = len(given.prior), people = len(given.summed)
    cdef const int[::1] which = given.rows.which
    cdef const int** currents = <const int**>reserve(owner, len(given.rows.kinds) * sizeof(int*))
    prepare_chains(&block.chains, owner, given.packing, 3 ** int(people))
    block.summed.people = people
    block.summed.which = <int*>borrow(owner, given.summed, np.intc, (people,))
    block.runs = <int*>borrow(owner, given.packing.row.astype(np.intc), np.intc, (block.chains.steps, LANES))
    block.chain = <int*>borrow(owner, given.chain, np.intc, (runs,))
    block.run_bounds = <int*>borrow(owner, given.run_bounds, np.intc, (runs + 1,))
    block.prior = <double*>borrow(owner, given.prior, np.float64, (rows, block.chains.size))
    block.bounds = <int*>borrow(owner, given.positions.bounds, np.intc, (rows + 1,))
    block.positions = prepare_positions(owner, given.positions, &block.summed, contributors, replicates)
    block.rows = prepare_rows(owner, given.rows, &block.space)
    block.current = <const int**>reserve(owner, rows * sizeof(int*))
    for n, kind in enumerate(given.rows.kinds):
        currents[n] = <int*>borrow(owner, kind.current, np.intc, (kind.sizes[1],))
    for n in range(rows):
        block.current[n] = currents[which[n]]
        block.rows[n].factors = reserve_doubles(owner, block.rows[n].moves.entries)
    return 0


cdef inline int pause_at(const Row* row) except -1 nogil:
    if row.moves.entries > UNINTERRUPTED:
        with gil:
            threads.check_wanted()
    return 0


cdef double fill_row(PeakBlock* block, int row, const PeakParameters* given) noexcept nogil:
    """One allele's table: its priors times its positions' scaled factors. Returns the log of their scales."""
    cdef Py_ssize_t n, size = block.rows[row].moves.entries
    cdef double* factors = block.rows[row].factors
    cdef const double* prior = block.prior + row * block.chains.size
    cdef const int* entries = block.current[row]
    cdef const double* values
    cdef double log_scale = 0
    cdef int index
    for n in range(size):
        factors[n] = prior[entries[n]]
    for index in range(block.bounds[row], block.bounds[row + 1]):
        log_scale += scaled_factors(&block.summed, block.positions + index, given)
        values, entries = each_lane(block.positions[index].values), block.positions[index].map
        for n in range(size):
            factors[n] *= values[entries[n]]
    return log_scale


cdef int fill_peak_factors(
    PeakBlock* block, Py_ssize_t step, const PeakParameters* given, double* log_scales, double* log_rescalings
) except -1 nogil:
    """What is divided out of the factors, and of the walks, is added to each chain's entry in the last two."""
    cdef Py_ssize_t n, size = block.chains.size
    cdef double* lanes = each_lane(block.chains.factors + step * size)
    cdef double* table
    cdef int lane, run, row, first, last
    for lane in range(LANES):
        run = block.runs[step * LANES + lane]
        if run < 0:
            continue
        first, last = block.run_bounds[run], block.run_bounds[run + 1] - 1
        block.rows[first].before[0] = 1
        table = block.rows[first].factors
        for row in range(first, last + 1):
            pause_at(block.rows + row)
            log_scales[block.chain[run]] += fill_row(block, row, given)
            if first < last:
                table = block.rows[row + 1].before if row < last else block.space.after
                log_rescalings[block.chain[run]] += step_forward(block.rows + row, table)
        for n in range(size):
            lanes[n * LANES + lane] = table[n]
    return 0


cdef void add_row_slopes(PeakBlock* block, int row, const PeakParameters* given, PeakSlopes* slopes) noexcept nogil:
    cdef const double* posterior = block.space.posterior
    cdef double* values
    cdef Position* at
    cdef Py_ssize_t n
    cdef int index
    for index in range(block.bounds[row], block.bounds[row + 1]):
        at = block.positions + index
        clear(at.values, at.vectors)
        values = each_lane(at.values)
        for n in range(block.rows[row].moves.entries):
            values[at.map[n]] += posterior[n]
        add_position_slopes(&block.summed, at, given, slopes)


cdef int add_peak_slopes(
    PeakBlock* block, Py_ssize_t step, const PeakParameters* given, PeakSlopes* slopes
) except -1 nogil:
    """Add this step's share of the gradient, given the posteriors that `retreat` left."""
    cdef Py_ssize_t n, size = block.chains.size
    cdef const double* totals = each_lane(block.chains.factors + step * size)
    cdef const double* posterior = each_lane(block.chains.posterior)
    cdef double total
    cdef int lane, run, row, first, last
    for lane in range(LANES):
        run = block.runs[step * LANES + lane]
        if run < 0:
            continue
        first, last = block.run_bounds[run], block.run_bounds[run + 1] - 1
        for n in range(size):
            block.space.posterior[n] = posterior[n * LANES + lane]
        if first < last:
            for n in range(size):
                total = totals[n * LANES + lane]
                block.space.after[n] = min(block.space.posterior[n] / total, CAPPED) if total > 0 else 0
        for row in reversed(range(first, last + 1)):
            pause_at(block.rows + row)
            if first < last:
                step_back(block.rows + row, &block.space)
            add_row_slopes(block, row, given, slopes)
    return 0
