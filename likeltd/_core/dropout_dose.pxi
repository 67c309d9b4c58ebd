# The factors of the discrete model (Balding 2013, Eq. 5) for every dose that an allele can have,
# and the chain rule from their posteriors back to the parameters.

cdef struct DoseParameters:
    int contributors
    int replicates
    bint scaled_dropin  # whether drop-in carries the factor 1 - d_r
    const double* log_contribution  # [contributors]
    double* decay  # [contributors] log(1 + degradation)
    double* lost  # [replicates] d_r
    double* kept  # [replicates] 1 - d_r
    double* log_adjustment  # [loci]
    double power
    double dropin

cdef struct DoseSlopes:
    Lanes* log_contribution  # [contributors]
    Lanes* decay  # [contributors]
    Lanes* log_odds  # [replicates]
    Lanes* power  # [1]
    Lanes* log_dropin  # [1]
    double* log_adjustment  # [loci]

cdef struct DoseBlock:
    Chains chains
    int people  # how many contributors are summed over
    const int* summed  # [people] which ones
    const int* locus  # [steps, LANES]
    const Lanes* length  # [steps] centred fragment length
    const Lanes* frequency  # [steps] for drop-in
    const Lanes* present  # [steps, replicates] 0 or 1
    const Lanes* absent  # [steps, replicates] 0 or 1
    const Lanes* copies  # [steps, contributors] of those who are not summed over
    const Lanes* prior  # [steps, size]
    Lanes* unit  # [steps, contributors] the dose of one copy
    Lanes* log_dose  # [steps, size] log(alpha k)
    Lanes* odds  # [steps, size] (alpha k)^beta
    Lanes* dose  # [size]
    Lanes* slope  # [size]


cdef int prepare_block(DoseBlock* block, list owner, given, int contributors, int replicates) except -1:
    cdef Py_ssize_t steps = len(given.packing.first)
    cdef Py_ssize_t size = 3 ** int(len(given.summed))
    prepare_chains(&block.chains, owner, given.packing, size)
    block.people = len(given.summed)
    block.summed = <int*>borrow(owner, given.summed, np.intc, (block.people,))
    block.locus = <int*>borrow(owner, given.locus, np.intc, (steps, LANES))
    block.length = <Lanes*>borrow(owner, given.length, np.float64, (steps, LANES))
    block.frequency = <Lanes*>borrow(owner, given.frequency, np.float64, (steps, LANES))
    block.present = <Lanes*>borrow(owner, given.present, np.float64, (steps, replicates, LANES))
    block.absent = <Lanes*>borrow(owner, given.absent, np.float64, (steps, replicates, LANES))
    block.copies = <Lanes*>borrow(owner, given.copies, np.float64, (steps, contributors, LANES))
    block.prior = <Lanes*>borrow(owner, given.prior, np.float64, (steps, size, LANES))
    block.unit = reserve_lanes(owner, steps * contributors)
    block.log_dose = reserve_lanes(owner, steps * size)
    block.odds = reserve_lanes(owner, steps * size)
    block.dose = reserve_lanes(owner, size)
    block.slope = reserve_lanes(owner, size)
    return 0


cdef LaneBits list_doses(DoseBlock* block, Py_ssize_t step, int contributors) noexcept nogil:
    """Fill `block.dose`. Returns the lanes in which entry 0 has no copy of the allele at all."""
    cdef const Lanes* unit = block.unit + step * contributors
    cdef const Lanes* copies = block.copies + step * contributors
    cdef Lanes* dose = block.dose
    cdef Lanes carried = splat(0)
    cdef Lanes one
    cdef Py_ssize_t n, filled = 1
    cdef int i
    dose[0] = splat(1e-305)  # keeps the logarithm finite
    for i in range(contributors):
        dose[0] = dose[0] + copies[i] * unit[i]
        carried = carried + copies[i]
    for i in range(block.people):
        one = unit[block.summed[i]]
        for n in range(2 * filled):
            dose[filled + n] = dose[n] + one
        filled *= 3
    return less(carried, splat(0.5))


cdef inline Lanes dropin_chance(
    const DoseBlock* block, Py_ssize_t step, int r, const DoseParameters* at
) noexcept nogil:
    return smaller(block.frequency[step] * (at.dropin * (at.kept[r] if at.scaled_dropin else 1.0)), splat(1))


cdef void fill_factors(DoseBlock* block, Py_ssize_t step, const DoseParameters* at) noexcept nogil:
    cdef Py_ssize_t n, size = block.chains.size
    cdef Lanes* factors = block.chains.factors + step * size
    cdef Lanes* log_dose = block.log_dose + step * size
    cdef Lanes* odds = block.odds + step * size
    cdef const Lanes* dose = block.dose
    cdef const Lanes* prior = block.prior + step * size
    cdef Lanes log_adjustment, present, absent, uncertain, lost, kept, if_present, if_absent, chance
    cdef Lanes power = splat(at.power)
    cdef Lanes no_dose = prior[0]
    cdef LaneBits empty
    cdef int i, r
    for i in range(at.contributors):
        block.unit[step * at.contributors + i] = lane_exp(
            splat(at.log_contribution[i]) - block.length[step] * at.decay[i]
        )
    empty = list_doses(block, step, at.contributors)
    for i in range(LANES):
        each_lane(&log_adjustment)[i] = at.log_adjustment[block.locus[step * LANES + i]]
    for n in range(size):
        log_dose[n] = lane_log(dose[n]) + log_adjustment
    for n in range(size):
        odds[n] = lane_exp(log_dose[n] * power)
        factors[n] = prior[n]
    for r in range(at.replicates):
        present = block.present[step * at.replicates + r]
        absent = block.absent[step * at.replicates + r]
        uncertain = splat(1) - present - absent
        lost = splat(at.lost[r])
        kept = splat(at.kept[r])
        if_present = present * kept
        if_absent = absent * lost
        for n in range(size):
            factors[n] = factors[n] * ((if_present + if_absent * odds[n]) / (kept + lost * odds[n]) + uncertain)
        chance = dropin_chance(block, step, r, at)
        no_dose = no_dose * (present * chance + absent * (splat(1) - chance) + uncertain)
    factors[0] = choose(empty, no_dose, factors[0])


cdef void add_slopes(
    DoseBlock* block, Py_ssize_t step, const DoseParameters* at, DoseSlopes* slopes
) noexcept nogil:
    """Add this step's share of the gradient, given the posteriors that `retreat` left."""
    cdef Py_ssize_t n, size = block.chains.size
    cdef Lanes* posterior = block.chains.posterior
    cdef Lanes* slope = block.slope
    cdef const Lanes* dose = block.dose
    cdef const Lanes* odds = block.odds + step * size
    cdef const Lanes* log_dose = block.log_dose + step * size
    cdef LaneBits empty = list_doses(block, step, at.contributors)
    cdef Lanes no_dose = choose(empty, posterior[0], splat(0))
    cdef Lanes present, absent, lost, kept, if_present, if_absent, chance, term, total, by_power
    cdef int i, r
    posterior[0] = posterior[0] - no_dose
    clear(slope, size)
    for r in range(at.replicates):
        present = block.present[step * at.replicates + r]
        absent = block.absent[step * at.replicates + r]
        lost = splat(at.lost[r])
        kept = splat(at.kept[r])
        if_present = present * lost
        if_absent = absent * kept
        total = splat(0)
        for n in range(size):
            # By the log odds of dropout: -D for a present allele, 1 - D for an absent one.
            term = posterior[n] * ((if_absent - if_present * odds[n]) / (kept + lost * odds[n]))
            slope[n] = slope[n] + term
            total = total + term
        chance = dropin_chance(block, step, r, at)
        term = no_dose * (present - absent * chance / larger(splat(1) - chance, splat(VANISHED)))
        slopes.log_dropin[0] = slopes.log_dropin[0] + term
        if at.scaled_dropin:
            total = total - term * lost
        slopes.log_odds[r] = slopes.log_odds[r] + total

    total = splat(0)
    by_power = splat(0)
    for n in range(size):
        total = total + slope[n]
        by_power = by_power + slope[n] * log_dose[n]
        slope[n] = slope[n] / dose[n]
    slopes.power[0] = slopes.power[0] + by_power
    for i in range(LANES):
        slopes.log_adjustment[block.locus[step * LANES + i]] += at.power * each_lane(&total)[i]

    for i in reversed(range(block.people)):  # fold the table, one person at a time
        size //= 3
        total = splat(0)
        for n in range(size):
            term = slope[size + n] + slope[2 * size + n]
            total = total + (term + slope[2 * size + n])
            slope[n] = slope[n] + term
        add_unit_slope(block, step, block.summed[i], total, at, slopes)
    for i in range(at.contributors):
        add_unit_slope(block, step, i, slope[0] * block.copies[step * at.contributors + i], at, slopes)


cdef inline void add_unit_slope(
    const DoseBlock* block, Py_ssize_t step, int i, Lanes slope, const DoseParameters* at, DoseSlopes* slopes
) noexcept nogil:
    slope = slope * block.unit[step * at.contributors + i] * at.power
    slopes.log_contribution[i] = slopes.log_contribution[i] + slope
    slopes.decay[i] = slopes.decay[i] - slope * block.length[step]
