# The sum over the joint genotypes of U unprofiled people, in time linear in the number of alleles.
#
# A *table* has 3^U entries: entry sum_u n_u 3^u belongs to "person u has n_u copies". Read as the
# coefficients of a polynomial in U variables, the tables of a locus's alleles multiply, and the
# coefficient of "two copies each" in the product is the sum over all genotypes. No term is negative.
#
# With stutter, stutter_walk.pxi first reduces each *run* of neighbouring alleles to one such table.
#
# A *chain* is one such product. Chains lie end to end in the vector lanes, one table a step. This
# file knows nothing of what the factors mean: a model fills them in and reads back their posteriors.

from libc.math cimport INFINITY, log

from likeltd._core import threads

# A table whose entries add up to this little has lost its precision, and counts as zero.
cdef double VANISHED = 1e-290
# Derivatives stop here, so that an overflow in a state of no weight cannot become infinity times zero.
cdef double CAPPED = 1e300
# So many table entries take too little time to be worth a check for Ctrl-C.
cdef Py_ssize_t UNINTERRUPTED = 2 ** 14

cdef struct Chains:
    Py_ssize_t steps
    Py_ssize_t size  # entries in a table
    Py_ssize_t stride  # steps between checks for an interruption
    const Lanes* first  # [steps] 1 in the lanes where a chain begins
    const int* last  # [steps, LANES] the chain that ends here, or -1
    Lanes* factors  # [steps, size] filled in by the model
    Lanes* before  # [steps, size] the product of the chain's earlier factors, rescaled
    Lanes* scale  # [steps] the rescaling applied after each step
    Lanes* complete  # [steps] the rescaled "two copies each" entry after each step
    Lanes* log_scale  # [1]
    Lanes* running  # [size]
    Lanes* after  # [size] the product of the chain's later factors
    Lanes* posterior  # [size]


cdef int prepare_chains(Chains* chains, list owner, packing, Py_ssize_t size) except -1:
    cdef Py_ssize_t steps = len(packing.first)
    chains.steps = steps
    chains.size = size
    chains.stride = max(UNINTERRUPTED // size, 1)
    chains.first = <Lanes*>borrow(owner, packing.first, np.float64, (steps, LANES))
    chains.last = <int*>borrow(owner, packing.last, np.intc, (steps, LANES))
    chains.factors = reserve_lanes(owner, steps * size)
    chains.before = reserve_lanes(owner, steps * size)
    chains.scale = reserve_lanes(owner, steps)
    chains.complete = reserve_lanes(owner, steps)
    chains.log_scale = reserve_lanes(owner, 1)
    chains.running = reserve_lanes(owner, size)
    chains.after = reserve_lanes(owner, size)
    chains.posterior = reserve_lanes(owner, size)
    return 0


cdef inline void add_product_3(Lanes* out, const Lanes* a, const Lanes* b) noexcept nogil:
    out[0] = out[0] + a[0] * b[0]
    out[1] = out[1] + a[0] * b[1] + a[1] * b[0]
    out[2] = out[2] + a[0] * b[2] + a[1] * b[1] + a[2] * b[0]


cdef inline void add_product_9(Lanes* out, const Lanes* a, const Lanes* b) noexcept nogil:
    add_product_3(out + 6, a, b + 6)
    add_product_3(out + 3, a, b + 3)
    add_product_3(out + 6, a + 3, b + 3)
    add_product_3(out, a, b)
    add_product_3(out + 3, a + 3, b)
    add_product_3(out + 6, a + 6, b)


cdef void add_product_27(Lanes* out, const Lanes* a, const Lanes* b) noexcept nogil:
    cdef Lanes held[9]  # small enough to stay in registers
    cdef int total, i, n
    for total in range(3):
        for n in range(9):
            held[n] = out[9 * total + n]
        for i in range(total + 1):
            add_product_9(held, a + 9 * i, b + 9 * (total - i))
        for n in range(9):
            out[9 * total + n] = held[n]


cdef void add_product(Lanes* out, const Lanes* a, const Lanes* b, Py_ssize_t size) noexcept nogil:
    """out += a * b as polynomials, without the terms that give anyone more than two copies."""
    cdef Py_ssize_t third = size // 3
    cdef int total, i
    if size == 27:
        add_product_27(out, a, b)
    elif size == 9:
        add_product_9(out, a, b)
    elif size == 3:
        add_product_3(out, a, b)
    elif size == 1:
        out[0] = out[0] + a[0] * b[0]
    else:
        for total in range(3):
            for i in range(total + 1):
                add_product(out + third * total, a + third * i, b + third * (total - i), third)


cdef inline int allow_interruption(const Chains* chains, Py_ssize_t step) except -1 nogil:
    """Small problems never reach a stride, and so never wait for the GIL."""
    if (step + 1) % chains.stride == 0:
        with gil:
            threads.check_wanted()
    return 0


cdef int advance(Chains* chains, Py_ssize_t step, double* log_sums) except -1 nogil:
    """Multiply in one step's factors, and record the log sum of each chain that ends there."""
    cdef Py_ssize_t n, size = chains.size
    cdef Lanes* before = chains.before + step * size
    cdef Lanes* running = chains.running
    cdef Lanes carried = splat(0)
    cdef Lanes mass = splat(0)
    cdef LaneBits alive
    cdef double complete
    cdef int lane, chain
    if step > 0:
        carried = chains.scale[step - 1] * (splat(1) - chains.first[step])
    else:
        clear(running, size)
        chains.log_scale[0] = splat(0)
    for n in range(size):
        before[n] = running[n] * carried
        running[n] = splat(0)
    before[0] = before[0] + chains.first[step]

    add_product(running, before, chains.factors + step * size, size)
    for n in range(size):
        mass = mass + running[n]
    alive = less(splat(VANISHED), mass)
    mass = choose(alive, mass, splat(1))
    chains.scale[step] = choose(alive, splat(1) / mass, splat(0))
    chains.complete[step] = running[size - 1] * chains.scale[step]
    chains.log_scale[0] = chains.log_scale[0] * (splat(1) - chains.first[step]) + lane_log(mass)
    for lane in range(LANES):
        chain = chains.last[step * LANES + lane]
        if chain >= 0:
            complete = each_lane(chains.complete + step)[lane]
            log_sums[chain] = -INFINITY
            if complete > VANISHED:
                log_sums[chain] = each_lane(chains.log_scale)[lane] + log(complete)
    return allow_interruption(chains, step)


cdef int retreat(Chains* chains, Py_ssize_t step, const double* weights) except -1 nogil:
    """Set `posterior` to weight * d log(sum) / d log(factor). Call it from the last step to the first."""
    cdef Py_ssize_t n, size = chains.size
    cdef const Lanes* factors = chains.factors + step * size
    cdef const Lanes* before = chains.before + step * size
    cdef Lanes* running = chains.running
    cdef Lanes* after = chains.after
    cdef Lanes carried = splat(0)
    cdef Lanes seed = splat(0)
    cdef double complete
    cdef int lane, chain
    if step + 1 < chains.steps:
        carried = chains.scale[step] * (splat(1) - chains.first[step + 1])
    for lane in range(LANES):
        chain = chains.last[step * LANES + lane]
        complete = each_lane(chains.complete + step)[lane]
        if chain >= 0 and complete > VANISHED:
            each_lane(&seed)[lane] = weights[chain] / complete
    for n in range(size):
        after[n] = smaller(running[n], splat(CAPPED)) * carried
        after[n] = smaller(after[n], splat(CAPPED))
        running[n] = splat(0)
    seed = smaller(seed * chains.scale[step], splat(CAPPED))

    # Indexed by the copies still to come, the later factors multiply just as the earlier ones do.
    after[0] = after[0] + seed
    add_product(running, before, after, size)
    for n in range(size):
        chains.posterior[n] = running[size - 1 - n] * factors[n]
    clear(running, size)
    add_product(running, factors, after, size)
    return allow_interruption(chains, step)


def genotype_sum(packing, const double[:, :, ::1] factors):
    """Each chain's log sum, and the posterior probability of every entry of every table.

    `factors` and the posteriors are [steps, entries, LANES], laid out as `packing` says.
    """
    cdef Chains chains
    cdef list owner = []
    cdef Py_ssize_t step, n, size = factors.shape[1]
    cdef const Lanes* given = <Lanes*>borrow(
        owner, np.asarray(factors), np.float64, (len(packing.first), size, LANES)
    )
    cdef double[::1] log_sums = np.empty(packing.chains)
    cdef double[::1] weights = np.ones(packing.chains)
    cdef double[:, :, ::1] posteriors = np.empty_like(factors)
    if not size or 3 ** 19 % size:
        raise ValueError("a table's size must be a power of 3")
    prepare_chains(&chains, owner, packing, size)
    with nogil:
        for n in range(chains.steps * size):
            chains.factors[n] = given[n]
        for step in range(chains.steps):
            advance(&chains, step, &log_sums[0])
        for step in reversed(range(chains.steps)):
            retreat(&chains, step, &weights[0])
            for n in range(size):
                (<Lanes*>&posteriors[step, n, 0])[0] = chains.posterior[n]
    return np.asarray(log_sums), np.asarray(posteriors)
