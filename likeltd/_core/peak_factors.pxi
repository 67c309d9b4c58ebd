# The factors of the peak-height model, and the chain rule from their posteriors back to the parameters.
#
# A *position* is a place where a peak is or could be. Its shape comes from up to four *sources*: its own
# allele and those that stutter into it. It has one factor for each way in which the summed people can carry
# those sources, worked out side by side in the lanes. `maps` then spreads them over the table of the step at
# which its last source is reached.

from libc.math cimport isnan

cdef enum:
    MOST_SOURCES = 4
    MOST_PATTERNS = 15
    CHUNK = 256  # table entries that are handled together, to stay in the cache

cdef enum Place:  # the columns of `places`
    STEP
    LANE
    CHAIN
    MAP
    SOURCES
    PLACE_COLUMNS

cdef enum Kind:  # how a source reaches a position
    BACK
    FORWARD
    DOUBLE
    OWN
    POOLED

cdef struct PeakParameters:
    int contributors
    int replicates
    const double* proportions  # [contributors]
    double* log_scale  # [replicates]
    double* scale  # [replicates]
    double precision  # 1 / cv^2
    double log_slope
    double shares[5]  # of a source's shape, by Kind

cdef struct PeakSlopes:
    double* proportions  # [contributors]
    double* log_scale  # [replicates]
    double log_precision
    double log_slope
    double shares[5]

cdef struct Position:
    int step, lane, chain, sources, patterns
    Py_ssize_t size, vectors  # its factors, and the vectors that hold them
    const int* map  # [table entries] which factor each one takes
    const double* pattern  # [patterns, MOST_SOURCES] one person's copies of each source
    const double* source  # [MOST_SOURCES, 2] the Kind, and (length - 125) / 100
    const double* copies  # [contributors, MOST_SOURCES] of those who are not summed over
    const double* heights  # [replicates] 0 for no peak; NaN where the locus was not tested
    double threshold
    double log_dropin  # the factor when its shape is 0
    double unit[MOST_SOURCES]  # the shape of one copy of each source, before its share is taken
    Lanes* values  # [vectors] factors going forward, posteriors coming back; shared between steps
    Lanes* slopes  # [1 + replicates with no peak, vectors] of the log factor, by shape and by log scale

cdef struct PeakBlock:
    Chains chains
    int people
    const int* summed  # [people]
    const int* current  # [size] each entry's place in a table of priors
    const Lanes* prior  # [steps, prior_size]
    Py_ssize_t prior_size
    Position* positions
    int* bounds  # [steps + 1] each step's positions
    Lanes* shapes  # [size]


cdef int prepare_peak_block(PeakBlock* block, list owner, given, int contributors, int replicates) except -1:
    cdef Py_ssize_t n, count = len(given.places), steps = len(given.packing.first), size = given.walk.size
    cdef Py_ssize_t r, rows, used = 0, most = 0, stored = 0
    cdef const int* places = <int*>borrow(owner, given.places, np.intc, (count, PLACE_COLUMNS))
    cdef const int* maps = <int*>borrow(owner, given.maps, np.intc, (len(given.maps), size))
    cdef const double* patterns = <double*>borrow(owner, given.patterns, np.float64, (4, MOST_PATTERNS, MOST_SOURCES))
    cdef const double* sources = <double*>borrow(owner, given.sources, np.float64, (count, MOST_SOURCES, 2))
    cdef const double* copies = <double*>borrow(owner, given.copies, np.float64, (count, contributors, MOST_SOURCES))
    cdef const double* heights = <double*>borrow(owner, given.heights, np.float64, (count, replicates))
    cdef const double* limits = <double*>borrow(owner, given.limits, np.float64, (count, 2))
    cdef Position* at
    cdef Py_ssize_t[:, ::1] offsets = np.empty((count, 2), np.intp)
    prepare_chains(&block.chains, owner, given.packing, given.walk)
    block.people = len(given.summed)
    block.summed = <int*>borrow(owner, given.summed, np.intc, (block.people,))
    block.current = <int*>borrow(owner, given.current, np.intc, (size,))
    block.prior_size = 3 ** int(len(given.summed))
    block.prior = <Lanes*>borrow(owner, given.prior, np.float64, (steps, block.prior_size, LANES))
    block.positions = <Position*>reserve(owner, count * sizeof(Position))
    block.bounds = <int*>reserve(owner, (steps + 1) * sizeof(int))
    block.shapes = reserve_lanes(owner, size // LANES + 1)
    for n in range(count):  # they come in the order of their steps
        at = block.positions + n
        at.step, at.lane, at.chain = places[<int>STEP], places[<int>LANE], places[<int>CHAIN]
        at.sources = places[<int>SOURCES]
        at.map = maps + places[<int>MAP] * size
        places += <int>PLACE_COLUMNS
        at.patterns = (at.sources + 1) * (at.sources + 2) // 2
        at.size = 1
        for r in range(block.people):
            at.size *= at.patterns
        at.vectors = (at.size + LANES - 1) // LANES
        at.pattern = patterns + (at.sources - 1) * MOST_PATTERNS * MOST_SOURCES
        at.source = sources + n * MOST_SOURCES * 2
        at.copies = copies + n * contributors * MOST_SOURCES
        at.heights = heights + n * replicates
        at.threshold, at.log_dropin = limits[2 * n], limits[2 * n + 1]
        if block.bounds[at.step + 1] == 0:
            used = 0
        block.bounds[at.step + 1] = n + 1
        rows = 1
        for r in range(replicates):
            rows += at.heights[r] == 0
        offsets[n, 0], offsets[n, 1] = used, stored
        used += at.vectors
        stored += rows * at.vectors
        most = max(most, used)
    for n in range(steps):
        block.bounds[n + 1] = max(block.bounds[n], block.bounds[n + 1])
    cdef Lanes* space = reserve_lanes(owner, most + stored)
    for n in range(count):
        block.positions[n].values = space + offsets[n, 0]
        block.positions[n].slopes = space + most + offsets[n, 1]
    return 0


cdef inline double source_shape(const Position* at, int source, const PeakParameters* given) noexcept nogil:
    return at.unit[source] * given.shares[<int>at.source[2 * source]]


cdef void list_shapes(PeakBlock* block, const Position* at, const PeakParameters* given, double* own) noexcept nogil:
    """Fill `block.shapes`. `own` gets the shape of each pattern, for someone who is the whole mixture."""
    cdef double* shapes = each_lane(block.shapes)
    cdef Py_ssize_t n, filled = 1
    cdef double added
    cdef int i, j, source
    shapes[0] = 0
    for j in range(at.patterns):
        own[j] = 0
    for source in range(at.sources):
        added = source_shape(at, source, given)
        for j in range(at.patterns):
            own[j] += at.pattern[j * MOST_SOURCES + source] * added
        for i in range(given.contributors):
            shapes[0] += given.proportions[i] * at.copies[i * MOST_SOURCES + source] * added
    for i in range(block.people):
        for j in range(1, at.patterns):  # pattern 0 has no copies
            added = given.proportions[block.summed[i]] * own[j]
            for n in range(filled):
                shapes[j * filled + n] = shapes[n] + added
        filled *= at.patterns
    for n in range(at.size, at.vectors * LANES):
        shapes[n] = shapes[0]


cdef void log_factors(PeakBlock* block, Position* at, const PeakParameters* given) noexcept nogil:
    """Set the position's `values` to the log of the probability of its heights, and fill in its `slopes`."""
    cdef double own[MOST_PATTERNS]
    cdef double linear = 0, constant = 0, peaks = 0, x, log_x
    cdef Lanes a, digamma, by_shape, by_log_x, log_factorial
    cdef Lanes* by_scale = at.slopes
    cdef Py_ssize_t n
    cdef int r
    for r in range(at.sources):
        at.unit[r] = given.precision * exp(given.log_slope * at.source[2 * r + 1])
    list_shapes(block, at, given, own)
    for r in range(given.replicates):
        if at.heights[r] > 0:
            peaks += 1
            x = log(at.heights[r])
            linear += x - given.log_scale[r]
            constant -= x + at.heights[r] / given.scale[r]
    if peaks > 0:
        for n in range(at.vectors):
            a = larger(block.shapes[n], splat(1e-300))
            at.values[n] = a * linear + splat(constant) - log_gamma(a, &digamma) * peaks
            at.slopes[n] = splat(linear) - digamma * peaks
    else:
        clear(at.values, at.vectors)
        clear(at.slopes, at.vectors)
    for r in range(given.replicates):
        if at.heights[r] == 0:
            by_scale += at.vectors
            x = at.threshold / given.scale[r]
            log_x = log(x)
            for n in range(at.vectors):
                log_factorial = log_gamma(block.shapes[n] + splat(1), &digamma)
                a = log_gamma_below(block.shapes[n], x, log_x, log_factorial, digamma, &by_shape, &by_log_x)
                at.values[n] = at.values[n] + a
                at.slopes[n] = at.slopes[n] + by_shape
                by_scale[n] = -by_log_x
    if each_lane(block.shapes)[0] == 0:
        for n in range(at.vectors):
            at.values[n] = choose(less(splat(0), block.shapes[n]), at.values[n], splat(at.log_dropin))


cdef void fill_peak_factors(
    PeakBlock* block, Py_ssize_t step, const PeakParameters* given, double* log_scales
) noexcept nogil:
    """Each position's factors are divided by their largest, whose log is added to its chain's `log_scales`."""
    cdef Py_ssize_t n, chunk, size = block.chains.size
    cdef Lanes* factors = block.chains.factors + step * size
    cdef const Lanes* prior = block.prior + step * block.prior_size
    cdef double* lane
    cdef const double* values
    cdef Position* at
    cdef Lanes highest, gap
    cdef double top
    cdef int index
    for index in range(block.bounds[step], block.bounds[step + 1]):
        at = block.positions + index
        log_factors(block, at, given)
        highest = splat(-1e100)
        for n in range(at.vectors):
            highest = larger(highest, at.values[n])
        top = -1e100
        for n in range(LANES):
            top = max(top, each_lane(&highest)[n])
        log_scales[at.chain] += top
        for n in range(at.vectors):
            gap = at.values[n] - splat(top)
            at.values[n] = choose(less(splat(-690), gap), lane_exp(gap), splat(0))
    for chunk in range((size + CHUNK - 1) // CHUNK):
        for n in range(chunk * CHUNK, min((chunk + 1) * CHUNK, size)):
            factors[n] = prior[block.current[n]]
        for index in range(block.bounds[step], block.bounds[step + 1]):
            at = block.positions + index
            lane, values = each_lane(factors) + at.lane, each_lane(at.values)
            for n in range(chunk * CHUNK, min((chunk + 1) * CHUNK, size)):
                lane[n * LANES] *= values[at.map[n]]


cdef void add_peak_slopes(
    PeakBlock* block, Py_ssize_t step, const PeakParameters* given, PeakSlopes* slopes
) noexcept nogil:
    """Add this step's share of the gradient, given the posteriors that `retreat` left."""
    cdef Py_ssize_t n, chunk, size = block.chains.size
    cdef const double* lane
    cdef double* values
    cdef Position* at
    cdef int index
    for index in range(block.bounds[step], block.bounds[step + 1]):
        clear(block.positions[index].values, block.positions[index].vectors)
    for chunk in range((size + CHUNK - 1) // CHUNK):
        for index in range(block.bounds[step], block.bounds[step + 1]):
            at = block.positions + index
            lane, values = each_lane(block.chains.posterior) + at.lane, each_lane(at.values)
            for n in range(chunk * CHUNK, min((chunk + 1) * CHUNK, size)):
                values[at.map[n]] += lane[n * LANES]
    for index in range(block.bounds[step], block.bounds[step + 1]):
        add_position_slopes(block, block.positions + index, given, slopes)


cdef void add_position_slopes(
    PeakBlock* block, Position* at, const PeakParameters* given, PeakSlopes* slopes
) noexcept nogil:
    cdef double own[MOST_PATTERNS]
    cdef double by_source[MOST_SOURCES]
    cdef double* values = each_lane(at.values)
    cdef const Lanes* by_scale = at.slopes
    cdef Lanes mass = splat(0)
    cdef Lanes mean_shape = splat(0)
    cdef Lanes total
    cdef Py_ssize_t n, size = at.size
    cdef double part
    cdef int i, j, r, source
    list_shapes(block, at, given, own)
    for n in range(at.vectors):
        at.values[n] = choose(less(splat(0), block.shapes[n]), at.values[n], splat(0))  # drop-in has no parameter
        mass = mass + at.values[n]
        mean_shape = mean_shape + at.values[n] * block.shapes[n]
    for r in range(given.replicates):
        if at.heights[r] > 0:
            slopes.log_scale[r] += lane_total(&mass) * at.heights[r] / given.scale[r] - lane_total(&mean_shape)
        elif not isnan(at.heights[r]):
            by_scale += at.vectors
            total = splat(0)
            for n in range(at.vectors):
                total = total + at.values[n] * by_scale[n]
            slopes.log_scale[r] += lane_total(&total)
    for n in range(at.vectors):
        at.values[n] = at.values[n] * at.slopes[n]

    for source in range(at.sources):
        by_source[source] = 0
    for i in reversed(range(block.people)):  # fold the table, one person at a time
        size //= at.patterns
        for j in range(1, at.patterns):
            part = fold(values, values + j * size, size)
            slopes.proportions[block.summed[i]] += part * own[j]
            for source in range(at.sources):
                by_source[source] += part * given.proportions[block.summed[i]] * at.pattern[j * MOST_SOURCES + source]
    for source in range(at.sources):
        for i in range(given.contributors):
            part = values[0] * at.copies[i * MOST_SOURCES + source]
            slopes.proportions[i] += part * source_shape(at, source, given)
            by_source[source] += part * given.proportions[i]
        part = by_source[source] * source_shape(at, source, given)
        slopes.log_precision += part
        slopes.log_slope += part * at.source[2 * source + 1]
        slopes.shares[<int>at.source[2 * source]] += by_source[source] * at.unit[source]


cdef inline double fold(double* into, const double* part, Py_ssize_t size) noexcept nogil:
    """into += part. Returns the sum of `part`."""
    cdef Lanes vector = splat(0)
    cdef Py_ssize_t n
    cdef double total
    for n in range(size // LANES):
        vector = vector + (<const Lanes*>part)[n]
        (<Lanes*>into)[n] = (<Lanes*>into)[n] + (<const Lanes*>part)[n]
    total = lane_total(&vector)
    for n in range(size - size % LANES, size):
        total += part[n]
        into[n] += part[n]
    return total
