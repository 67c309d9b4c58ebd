# The factors of the peak-height model, and the chain rule from their posteriors back to the parameters.
#
# A *position* is a place where a peak is or could be. Its shape comes from up to four *sources*: its own
# allele and those that stutter into it. It has one factor for each way in which the summed people can carry
# those sources, worked out side by side in the lanes. A *map* then spreads them over the table of the last of
# those alleles. peak_runs.pxi takes it from there.

from libc.math cimport isnan

cdef enum:
    MOST_SOURCES = 4
    MOST_PATTERNS = 15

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
    int sources, patterns
    Py_ssize_t size, vectors  # its factors, and the vectors that hold them
    const int* map  # [table entries] which factor each one takes
    const double* pattern  # [patterns, MOST_SOURCES] one person's copies of each source
    const double* source  # [MOST_SOURCES, 2] the Kind, and (length - 125) / 100
    const double* copies  # [contributors, MOST_SOURCES] of those who are not summed over
    const double* heights  # [replicates] 0 for no peak; NaN where the locus was not tested
    double threshold, log_threshold
    double log_dropin  # the factor when its shape is 0
    double unit[MOST_SOURCES]  # the shape of one copy of each source, before its share is taken
    Lanes* values  # [vectors] factors going forward, posteriors coming back; shared between alleles
    Lanes* slopes  # [1 + replicates with no peak, vectors] of the log factor, by shape and by log scale

cdef struct Summed:  # the contributors who are summed over
    int people
    const int* which  # [people]
    Lanes* shapes  # [the largest position's vectors]


cdef Position* prepare_positions(list owner, given, Summed* summed, int contributors, int replicates) except NULL:
    cdef Py_ssize_t n, r, rows, count = len(given.counts), most = 0, crowd = 0
    cdef const int[::1] counts = given.counts
    cdef const int[::1] map_numbers = given.map_numbers
    cdef const int[::1] bounds = given.bounds
    cdef const double* patterns = <double*>borrow(
        owner, given.patterns, np.float64, (MOST_SOURCES, MOST_PATTERNS, MOST_SOURCES)
    )
    cdef const double* sources = <double*>borrow(owner, given.sources, np.float64, (count, MOST_SOURCES, 2))
    cdef const double* copies = <double*>borrow(owner, given.copies, np.float64, (count, contributors, MOST_SOURCES))
    cdef const double* heights = <double*>borrow(owner, given.heights, np.float64, (count, replicates))
    cdef const double* limits = <double*>borrow(owner, given.limits, np.float64, (count, 2))
    cdef const int** maps = <const int**>reserve(owner, len(given.maps) * sizeof(int*))
    cdef Position* positions = <Position*>reserve(owner, count * sizeof(Position))
    cdef Position* at
    for n, entries in enumerate(given.maps):
        maps[n] = <int*>borrow(owner, entries, np.intc, (len(entries),))
    for n in range(count):
        at = positions + n
        at.sources = counts[n]
        at.map = maps[map_numbers[n]]
        at.patterns = (at.sources + 1) * (at.sources + 2) // 2
        at.size = 1
        for r in range(summed.people):
            at.size *= at.patterns
        at.vectors = (at.size + LANES - 1) // LANES
        at.pattern = patterns + (at.sources - 1) * MOST_PATTERNS * MOST_SOURCES
        at.source = sources + n * MOST_SOURCES * 2
        at.copies = copies + n * contributors * MOST_SOURCES
        at.heights = heights + n * replicates
        at.threshold, at.log_dropin = limits[2 * n], limits[2 * n + 1]
        at.log_threshold = log(at.threshold)
        rows = 1
        for r in range(replicates):
            rows += at.heights[r] == 0
        at.slopes = reserve_lanes(owner, rows * at.vectors)
        most = max(most, at.vectors)
    summed.shapes = reserve_lanes(owner, most)
    for r in range(bounds.shape[0] - 1):
        crowd = max(crowd, bounds[r + 1] - bounds[r])
    cdef Lanes* space = reserve_lanes(owner, crowd * most)  # for one allele's positions at a time
    for r in range(bounds.shape[0] - 1):
        for n in range(bounds[r], bounds[r + 1]):
            positions[n].values = space + (n - bounds[r]) * most
    return positions


cdef inline double source_shape(const Position* at, int source, const PeakParameters* given) noexcept nogil:
    return at.unit[source] * given.shares[<int>at.source[2 * source]]


cdef void list_shapes(Summed* summed, const Position* at, const PeakParameters* given, double* own) noexcept nogil:
    """Fill `summed.shapes`. `own` gets the shape of each pattern, for someone who is the whole mixture."""
    cdef double* shapes = each_lane(summed.shapes)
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
    for i in range(summed.people):
        for j in range(1, at.patterns):  # pattern 0 has no copies
            added = given.proportions[summed.which[i]] * own[j]
            for n in range(filled):
                shapes[j * filled + n] = shapes[n] + added
        filled *= at.patterns
    for n in range(at.size, at.vectors * LANES):
        shapes[n] = shapes[0]


cdef void log_factors(Summed* summed, Position* at, const PeakParameters* given) noexcept nogil:
    """Set the position's `values` to the log of the probability of its heights, and fill in its `slopes`."""
    cdef double own[MOST_PATTERNS]
    cdef double linear = 0, constant = 0, peaks = 0, x, log_x
    cdef Lanes a, digamma, by_shape, by_log_x, log_factorial
    cdef Lanes* by_scale
    cdef bint missing = False
    cdef Py_ssize_t n
    cdef int r
    for r in range(at.sources):
        at.unit[r] = given.precision * exp(given.log_slope * at.source[2 * r + 1])
    list_shapes(summed, at, given, own)
    for r in range(given.replicates):
        missing |= at.heights[r] == 0
        if at.heights[r] > 0:
            peaks += 1
            x = log(at.heights[r])
            linear += x - given.log_scale[r]
            constant -= x + at.heights[r] / given.scale[r]
    if peaks > 0:
        for n in range(at.vectors):
            a = larger(summed.shapes[n], splat(1e-300))
            at.values[n] = a * linear + splat(constant) - log_gamma(a, &digamma) * peaks
            at.slopes[n] = splat(linear) - digamma * peaks
    else:
        clear(at.values, at.vectors)
        clear(at.slopes, at.vectors)
    for n in range(at.vectors if missing else 0):
        log_factorial = log_gamma(summed.shapes[n] + splat(1), &digamma)
        by_scale = at.slopes + n
        for r in range(given.replicates):
            if at.heights[r] == 0:
                x, log_x = at.threshold / given.scale[r], at.log_threshold - given.log_scale[r]
                a = log_gamma_below(summed.shapes[n], x, log_x, log_factorial, digamma, &by_shape, &by_log_x)
                at.values[n] = at.values[n] + a
                at.slopes[n] = at.slopes[n] + by_shape
                by_scale += at.vectors
                by_scale[0] = -by_log_x
    if each_lane(summed.shapes)[0] == 0:
        for n in range(at.vectors):
            at.values[n] = choose(less(splat(0), summed.shapes[n]), at.values[n], splat(at.log_dropin))


cdef double scaled_factors(Summed* summed, Position* at, const PeakParameters* given) noexcept nogil:
    """Set the position's `values` to its factors divided by their largest, and return the log of that."""
    cdef Lanes gap, highest = splat(-1e100)
    cdef double top = -1e100
    cdef Py_ssize_t n
    log_factors(summed, at, given)
    for n in range(at.vectors):
        highest = larger(highest, at.values[n])
    for n in range(LANES):
        top = max(top, each_lane(&highest)[n])
    for n in range(at.vectors):
        gap = at.values[n] - splat(top)
        at.values[n] = choose(less(splat(-690), gap), lane_exp(gap), splat(0))
    return top


cdef void add_position_slopes(
    Summed* summed, Position* at, const PeakParameters* given, PeakSlopes* slopes
) noexcept nogil:
    """Add this position's share of the gradient, given its factors' posteriors in `values`."""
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
    list_shapes(summed, at, given, own)
    for n in range(at.vectors):
        at.values[n] = choose(less(splat(0), summed.shapes[n]), at.values[n], splat(0))  # drop-in has no parameter
        mass = mass + at.values[n]
        mean_shape = mean_shape + at.values[n] * summed.shapes[n]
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
    for i in reversed(range(summed.people)):  # fold the table, one person at a time
        size //= at.patterns
        for j in range(1, at.patterns):
            part = fold(values, values + j * size, size)
            slopes.proportions[summed.which[i]] += part * own[j]
            for source in range(at.sources):
                by_source[source] += part * given.proportions[summed.which[i]] * at.pattern[j * MOST_SOURCES + source]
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
