# The sum over genotypes along alleles that stutter ties together. automaton.py defines the states and moves.
#
# Each step has its own numbers of states and entries, often a hundredth of the largest. So unlike
# genotype_sum.pxi, this takes one walk at a time, and not one in each lane.

from libc.string cimport memcpy, memset


cdef struct Moves:
    # Every joint move is a row of `outer` plus a row of `leaf`: its state, its entry and its next state.
    Py_ssize_t states, entries, following, outer_count, leaf_count
    const int* outer  # [outer_count, 3]
    const int* leaf  # [leaf_count, 3]


cdef struct Row:  # one allele of a walk
    const Moves* moves
    double* factors  # [entries]
    double* before  # [states] the sum over the earlier alleles, rescaled
    double scale  # the rescaling that was applied to it


cdef struct WalkSpace:  # each is as long as the largest table
    double* after  # by next state: the derivative of the result
    double* earlier  # by state: the same, one allele back
    double* posterior  # by entry


cdef Row* prepare_rows(list owner, given, WalkSpace* space) except NULL:
    """`factors` are left for the caller to supply."""
    cdef const int[::1] which = given.which
    cdef Moves* kinds = <Moves*>reserve(owner, len(given.kinds) * sizeof(Moves))
    cdef Row* rows = <Row*>reserve(owner, which.shape[0] * sizeof(Row))
    cdef Moves* moves = kinds
    cdef Py_ssize_t n, largest = 0
    for kind in given.kinds:
        moves.states, moves.entries, moves.following = kind.sizes
        moves.outer_count, moves.leaf_count = len(kind.outer), len(kind.leaf)
        moves.outer = <int*>borrow(owner, kind.outer, np.intc, (moves.outer_count, 3))
        moves.leaf = <int*>borrow(owner, kind.leaf, np.intc, (moves.leaf_count, 3))
        largest = max(largest, moves.states, moves.entries, moves.following)
        moves += 1
    for n in range(which.shape[0]):
        rows[n].moves = kinds + which[n]
        rows[n].before = reserve_doubles(owner, rows[n].moves.states)
    space.after = reserve_doubles(owner, largest)
    space.earlier = reserve_doubles(owner, largest)
    space.posterior = reserve_doubles(owner, largest)
    return rows


cdef inline void zero(double* table, Py_ssize_t size) noexcept nogil:
    memset(table, 0, size * sizeof(double))


cdef inline double table_total(const double* table, Py_ssize_t size) noexcept nogil:
    cdef Lanes vector = splat(0)
    cdef Py_ssize_t n
    cdef double total
    for n in range(size // LANES):
        vector = vector + (<const Lanes*>table)[n]
    total = lane_total(&vector)
    for n in range(size - size % LANES, size):
        total += table[n]
    return total


cdef inline void rescale(double* table, Py_ssize_t size, double scale) noexcept nogil:
    cdef Py_ssize_t n
    for n in range(size // LANES):
        (<Lanes*>table)[n] = smaller((<Lanes*>table)[n] * scale, splat(CAPPED))
    for n in range(size - size % LANES, size):
        table[n] = min(table[n] * scale, CAPPED)


cdef double step_forward(Row* row, double* following) noexcept nogil:
    """Rescale `before` to add up to 1, and sum it into `following`. Returns the log of what it added up to."""
    cdef const Moves* moves = row.moves
    cdef double mass = table_total(row.before, moves.states)
    cdef const double* before
    cdef const double* factors
    cdef const int* move
    cdef double* out
    cdef Py_ssize_t n, _
    row.scale = 1 / mass if mass > VANISHED else 0
    rescale(row.before, moves.states, row.scale)
    zero(following, moves.following)
    for n in range(moves.outer_count):
        move = moves.outer + 3 * n
        before, factors, out = row.before + move[0], row.factors + move[1], following + move[2]
        move = moves.leaf
        for _ in range(moves.leaf_count):
            out[move[2]] += before[move[0]] * factors[move[1]]
            move += 3
    return log(mass) if mass > VANISHED else 0


cdef void step_back(const Row* row, WalkSpace* space) noexcept nogil:
    """Set `posterior` to d result / d log(factor), and move `after` back one allele."""
    cdef const Moves* moves = row.moves
    cdef const double* before
    cdef const double* factors
    cdef const double* after
    cdef const int* move
    cdef double* earlier
    cdef double* posterior
    cdef double term
    cdef Py_ssize_t n, state, entry, _
    zero(space.earlier, moves.states)
    zero(space.posterior, moves.entries)
    for n in range(moves.outer_count):
        move = moves.outer + 3 * n
        before, earlier = row.before + move[0], space.earlier + move[0]
        factors, posterior = row.factors + move[1], space.posterior + move[1]
        after = space.after + move[2]
        move = moves.leaf
        for _ in range(moves.leaf_count):
            state, entry = move[0], move[1]
            term = factors[entry] * after[move[2]]
            earlier[state] += term
            posterior[entry] += before[state] * term
            move += 3
    rescale(space.earlier, moves.states, row.scale)
    space.after, space.earlier = space.earlier, space.after


def walk_sum(given, const double[::1] factors):
    """One whole locus's log sum, and the posterior probability of each of its `factors`."""
    cdef list owner = []
    cdef WalkSpace space
    cdef Row* rows = prepare_rows(owner, given, &space)
    cdef double[::1] posteriors = np.zeros(factors.shape[0])
    cdef Py_ssize_t n, count = len(given.which), offset = 0, last = rows[count - 1].moves.following - 1
    cdef double complete, log_sum = 0
    if factors.shape[0] != sum([rows[n].moves.entries for n in range(count)]):
        raise ValueError("expected one factor for each entry")
    with nogil:
        rows[0].before[0] = 1
        for n in range(count):
            rows[n].factors = <double*>&factors[offset]
            log_sum += step_forward(rows + n, rows[n + 1].before if n + 1 < count else space.after)
            offset += rows[n].moves.entries
        complete = space.after[last]
        zero(space.after, last + 1)
        space.after[last] = 1 / complete if complete > VANISHED else 0
        for n in reversed(range(count)):
            step_back(rows + n, &space)
            offset -= rows[n].moves.entries
            memcpy(&posteriors[offset], space.posterior, rows[n].moves.entries * sizeof(double))
    return log_sum + log(complete) if complete > VANISHED else -INFINITY, np.asarray(posteriors)
