# From the chains' sums to the likelihood of each line of the result, and back.

from libc.math cimport exp

cdef struct Lines:
    # A line of the result (a locus, or a linked pair) is a weighted sum of products of chain sums.
    Py_ssize_t count
    const int* bounds  # [count + 1] each line's terms
    const int* factors  # [terms, 2] two chains; the index one past the last chain stands for 1
    const double* log_weight  # [terms]
    double* log_sums  # [chains + 1]
    double* weights  # [chains + 1] d log likelihood / d log sum
    Py_ssize_t chains


cdef int prepare_lines(Lines* lines, list owner, given) except -1:
    cdef Py_ssize_t terms = len(given.log_weight)
    lines.count = len(given.bounds) - 1
    lines.chains = given.chains
    lines.bounds = <int*>borrow(owner, given.bounds, np.intc, (lines.count + 1,))
    lines.factors = <int*>borrow(owner, given.factors, np.intc, (terms, 2))
    lines.log_weight = <double*>borrow(owner, given.log_weight, np.float64, (terms,))
    lines.log_sums = reserve_doubles(owner, lines.chains + 1)
    lines.weights = reserve_doubles(owner, lines.chains + 1)
    return 0


cdef inline double log_term(const Lines* lines, int term) noexcept nogil:
    cdef const int* pair = lines.factors + 2 * term
    return lines.log_weight[term] + lines.log_sums[pair[0]] + lines.log_sums[pair[1]]


cdef double combine_lines(Lines* lines, double* log_likelihoods) noexcept nogil:
    cdef Py_ssize_t line
    cdef int term
    cdef double largest, share, total = 0
    for line in range(lines.chains + 1):
        lines.weights[line] = 0
    for line in range(lines.count):
        largest = -INFINITY
        for term in range(lines.bounds[line], lines.bounds[line + 1]):
            largest = max(largest, log_term(lines, term))
        log_likelihoods[line] = largest
        if largest > -INFINITY:
            share = 0
            for term in range(lines.bounds[line], lines.bounds[line + 1]):
                share += exp(log_term(lines, term) - largest)
            log_likelihoods[line] += log(share)
            for term in range(lines.bounds[line], lines.bounds[line + 1]):
                share = exp(log_term(lines, term) - log_likelihoods[line])
                lines.weights[lines.factors[2 * term]] += share
                lines.weights[lines.factors[2 * term + 1]] += share
        total += log_likelihoods[line]
    return total
