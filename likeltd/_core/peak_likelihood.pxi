# The whole likelihood of the peak-height model and its gradient, in one call without the GIL.

# Factors under e^-690 of their position's largest are taken as 0, so a rescaled sum is exact only above this.
LOG_TRUSTED = -640.0


cdef class PeakLikelihood:
    """One hypothesis's likelihood, with its own work space: use one for each thread.

    The parameters are, in order: the proportions, the log mean height of each replicate, the log of the
    coefficient of variation, the log degradation slope, and the back, forward and double stutter ratios.
    """

    cdef list owner
    cdef list positions  # how many each block has
    cdef PeakBlock* blocks
    cdef int block_count
    cdef Lines lines
    cdef PeakParameters given
    cdef PeakSlopes slopes
    cdef double* log_scales  # [chains] divided out of the factors: LOG_TRUSTED is measured from here
    cdef double* log_rescalings  # [chains] divided out of the walks, which loses nothing
    cdef double[::1] by_line
    cdef double[::1] parameters
    cdef readonly Py_ssize_t size
    cdef readonly double log_penalty

    def __init__(self, blocks, lines, int contributors, int replicates):
        cdef int i
        self.owner = []
        self.block_count = len(blocks)
        self.positions = [len(block.positions.counts) for block in blocks]
        self.blocks = <PeakBlock*>reserve(self.owner, self.block_count * sizeof(PeakBlock))
        for i in range(self.block_count):
            prepare_peak_block(&self.blocks[i], self.owner, blocks[i], contributors, replicates)
        prepare_lines(&self.lines, self.owner, lines)
        self.by_line = np.zeros(self.lines.count)
        self.size = contributors + replicates + 5
        self.parameters = np.zeros(self.size)
        self.given.contributors = contributors
        self.given.replicates = replicates
        self.given.proportions = &self.parameters[0]
        self.given.scale = reserve_doubles(self.owner, replicates)
        self.given.log_scale = reserve_doubles(self.owner, replicates)
        self.log_scales = reserve_doubles(self.owner, self.lines.chains)
        self.log_rescalings = reserve_doubles(self.owner, self.lines.chains)

    @property
    def log_likelihoods(self):
        """Each line's at the parameters last evaluated; minus infinity if underflow may have changed it."""
        cdef double[::1] ceiling = np.empty(self.lines.count)
        cdef Py_ssize_t chain
        for chain in range(self.lines.chains):
            self.lines.log_sums[chain] = max(self.lines.log_sums[chain], self.log_scales[chain] + LOG_TRUSTED)
        combine_lines(&self.lines, &ceiling[0])
        return [value if most - value < 1e-12 else -INFINITY for value, most in zip(self.by_line, ceiling)]

    def evaluate(self, const double[::1] parameters, double[::1] gradient=None):
        """The natural log of the likelihood. Its gradient goes into `gradient`, if given."""
        cdef double value
        cdef bint with_gradient = gradient is not None
        if parameters.shape[0] != self.size or (with_gradient and gradient.shape[0] != self.size):
            raise ValueError(f"expected {self.size} parameters")
        self.parameters[:] = parameters
        with nogil:
            value = self.forward()
            if with_gradient:
                self.backward(&gradient[0])
        return value

    def position(self, int block, int index):
        """One position's shapes and log factors, at the parameters last evaluated."""
        if not 0 <= block < self.block_count:
            raise IndexError(block)
        cdef PeakBlock* within = &self.blocks[block]
        if not 0 <= index < self.positions[block]:
            raise IndexError(index)
        cdef Position* at = within.positions + index
        log_factors(&within.summed, at, &self.given)
        shapes = np.array(<double[:at.size]>each_lane(within.summed.shapes))
        return shapes, np.array(<double[:at.size]>each_lane(at.values))

    cdef double forward(self) except? -1 nogil:
        cdef PeakParameters* given = &self.given
        cdef const double* log_heights = given.proportions + given.contributors
        cdef const double* rest = log_heights + given.replicates
        cdef Py_ssize_t step
        cdef int i
        given.precision = exp(-2 * rest[0])
        given.log_slope = rest[1]
        given.shares[<int>OWN] = given.shares[<int>POOLED] = 1
        for i in range(3):
            given.shares[i] = rest[2 + i]
            given.shares[<int>OWN] -= rest[2 + i]
        for i in range(given.replicates):
            given.log_scale[i] = log_heights[i] + 2 * rest[0]
            given.scale[i] = exp(given.log_scale[i])
        zero(self.log_scales, self.lines.chains)
        zero(self.log_rescalings, self.lines.chains)
        for i in range(self.block_count):
            for step in range(self.blocks[i].chains.steps):
                fill_peak_factors(&self.blocks[i], step, given, self.log_scales, self.log_rescalings)
                advance(&self.blocks[i].chains, step, self.lines.log_sums)
        for step in range(self.lines.chains):
            self.lines.log_sums[step] += self.log_scales[step] + self.log_rescalings[step]
        return combine_lines(&self.lines, &self.by_line[0])

    cdef int backward(self, double* gradient) except -1 nogil:
        cdef PeakSlopes* slopes = &self.slopes
        cdef double* rest = gradient + self.size - 5
        cdef Py_ssize_t step
        cdef int i
        for i in range(self.size):
            gradient[i] = 0
        for i in range(5):
            slopes.shares[i] = 0
        slopes.log_precision = slopes.log_slope = 0
        slopes.proportions = gradient
        slopes.log_scale = gradient + self.given.contributors
        for i in range(self.block_count):
            for step in reversed(range(self.blocks[i].chains.steps)):
                retreat(&self.blocks[i].chains, step, self.lines.weights)
                add_peak_slopes(&self.blocks[i], step, &self.given, slopes)
        rest[0] = -2 * slopes.log_precision
        for i in range(self.given.replicates):
            rest[0] += 2 * slopes.log_scale[i]
        rest[1] = slopes.log_slope
        for i in range(3):
            if self.given.shares[i] > 0:  # a ratio of 0 is a model without that stutter
                rest[2 + i] = slopes.shares[i] - slopes.shares[<int>OWN]
        return 0
