# The whole penalised likelihood of the discrete model and its gradient, in one call without the GIL.

from libc.math cimport lgamma, log1p, M_PI


cdef inline double logistic(double x) noexcept nogil:
    return 1 / (1 + exp(-x))


cdef class DropoutLikelihood:
    """One hypothesis's likelihood, with its own work space: use one for each thread.

    The parameters are, in order: log contribution and degradation (one of each per contributor), log odds
    of dropout (per replicate), locus adjustment (per locus), the power, and the log drop-in constant.
    """

    cdef list owner
    cdef DoseBlock* blocks
    cdef int block_count, loci
    cdef Lines lines
    cdef DoseParameters at
    cdef DoseSlopes slopes
    cdef double locus_shape, locus_constant, degradation_rate, dropin_rate, power_mean, power_sd
    cdef double[::1] by_line
    cdef readonly Py_ssize_t size
    cdef readonly double log_penalty

    def __init__(self, blocks, lines, int contributors, int replicates, int loci, scaled_dropin, penalties):
        cdef int i
        self.owner = []
        self.block_count = len(blocks)
        self.blocks = <DoseBlock*>reserve(self.owner, self.block_count * sizeof(DoseBlock))
        for i in range(self.block_count):
            prepare_block(&self.blocks[i], self.owner, blocks[i], contributors, replicates)
        prepare_lines(&self.lines, self.owner, lines)
        self.by_line = np.zeros(self.lines.count)
        self.loci = loci
        self.size = 2 * contributors + replicates + loci + 2
        self.at.contributors = contributors
        self.at.replicates = replicates
        self.at.scaled_dropin = scaled_dropin
        self.at.decay = reserve_doubles(self.owner, contributors)
        self.at.lost = reserve_doubles(self.owner, replicates)
        self.at.kept = reserve_doubles(self.owner, replicates)
        self.at.log_adjustment = reserve_doubles(self.owner, loci)
        self.slopes.log_adjustment = reserve_doubles(self.owner, loci)
        self.slopes.log_contribution = reserve_lanes(self.owner, self.size - loci)
        self.slopes.decay = self.slopes.log_contribution + contributors
        self.slopes.log_odds = self.slopes.decay + contributors
        self.slopes.power = self.slopes.log_odds + replicates
        self.slopes.log_dropin = self.slopes.power + 1
        self.locus_shape = penalties.locus_shape
        self.locus_constant = self.locus_shape * log(self.locus_shape) - lgamma(self.locus_shape)
        self.degradation_rate = penalties.degradation_rate
        self.dropin_rate = penalties.dropin_rate
        self.power_mean = penalties.power_mean
        self.power_sd = penalties.power_sd

    @property
    def log_likelihoods(self):
        """Each line's log likelihood at the parameters last evaluated, without the penalty."""
        return list(self.by_line)

    def evaluate(self, const double[::1] parameters, double[::1] gradient=None):
        """The natural log of the penalised likelihood. Its gradient goes into `gradient`, if given."""
        cdef double value
        cdef bint with_gradient = gradient is not None
        if parameters.shape[0] != self.size or (with_gradient and gradient.shape[0] != self.size):
            raise ValueError(f"expected {self.size} parameters")
        with nogil:
            value = self.forward(&parameters[0])
            if with_gradient:
                self.backward(&parameters[0], &gradient[0])
        return value

    def factors(self, int block):
        """One block's tables at the parameters last evaluated, priors included: [steps, 3^U, LANES]."""
        if not 0 <= block < self.block_count:
            raise IndexError(block)
        cdef Chains* chains = &self.blocks[block].chains
        return np.array(<double[:chains.steps, :chains.size, :LANES]>each_lane(chains.factors))

    cdef double forward(self, const double* parameters) except? -1 nogil:
        cdef DoseParameters* at = &self.at
        cdef const double* degradation = parameters + at.contributors
        cdef const double* log_odds = degradation + at.contributors
        cdef const double* adjustment = log_odds + at.replicates
        cdef Py_ssize_t step
        cdef double penalty
        cdef int i
        at.log_contribution = parameters
        at.power = adjustment[self.loci]
        at.dropin = exp(adjustment[self.loci + 1])
        penalty = -0.5 * ((at.power - self.power_mean) / self.power_sd) ** 2
        penalty -= log(self.power_sd) + 0.5 * log(2 * M_PI) + self.dropin_rate * at.dropin
        for i in range(at.contributors):
            at.decay[i] = log1p(degradation[i])
            penalty -= self.degradation_rate * degradation[i]
        for i in range(at.replicates):
            at.lost[i] = logistic(log_odds[i])
            at.kept[i] = logistic(-log_odds[i])
        for i in range(self.loci):
            at.log_adjustment[i] = log(adjustment[i])
            penalty += self.locus_constant + (self.locus_shape - 1) * at.log_adjustment[i]
            penalty -= self.locus_shape * adjustment[i]
        self.log_penalty = penalty
        for i in range(self.block_count):
            for step in range(self.blocks[i].chains.steps):
                fill_factors(&self.blocks[i], step, at)
                advance(&self.blocks[i].chains, step, self.lines.log_sums)
        return combine_lines(&self.lines, &self.by_line[0]) + penalty

    cdef int backward(self, const double* parameters, double* gradient) except -1 nogil:
        cdef DoseParameters* at = &self.at
        cdef DoseSlopes* slopes = &self.slopes
        cdef Py_ssize_t step
        cdef int i, k
        clear(slopes.log_contribution, self.size - self.loci)
        for i in range(self.loci):
            slopes.log_adjustment[i] = 0
        for i in range(self.block_count):
            for step in reversed(range(self.blocks[i].chains.steps)):
                retreat(&self.blocks[i].chains, step, self.lines.weights)
                add_slopes(&self.blocks[i], step, at, slopes)
        for i in range(at.contributors):
            k = at.contributors + i
            gradient[i] = lane_total(slopes.log_contribution + i)
            gradient[k] = lane_total(slopes.decay + i) / (1 + parameters[k]) - self.degradation_rate
        for i in range(at.replicates):
            gradient[2 * at.contributors + i] = lane_total(slopes.log_odds + i)
        for i in range(self.loci):
            k = 2 * at.contributors + at.replicates + i
            gradient[k] = (slopes.log_adjustment[i] + self.locus_shape - 1) / parameters[k] - self.locus_shape
        gradient[self.size - 2] = lane_total(slopes.power) - (at.power - self.power_mean) / self.power_sd ** 2
        gradient[self.size - 1] = lane_total(slopes.log_dropin) - self.dropin_rate * at.dropin
        return 0
