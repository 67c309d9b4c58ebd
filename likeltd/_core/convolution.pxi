# Convolution of a long histogram with a short, sparse one, by shifting and adding. No term is negative, so
# every bin keeps its full relative precision, however far out in the tail. An FFT would not.

cdef enum:
    HELD = 8  # vectors of output that stay in registers while all the shifts are added


def shift_and_add(
    const double[::1] source, const Py_ssize_t[::1] starts, const double[::1] weights, double[::1] out
):
    """out[i] = sum over j of weights[j] * source[starts[j] + i]."""
    cdef Lanes held[HELD]
    cdef const Lanes* shifted
    cdef Py_ssize_t block, i, j, terms = starts.shape[0], length = out.shape[0]
    cdef Py_ssize_t whole = length - length % (HELD * LANES)
    cdef int k
    if weights.shape[0] != terms:
        raise ValueError("expected one weight for each start")
    for j in range(terms):
        if starts[j] < 0 or starts[j] + length > source.shape[0]:
            raise ValueError("a shift runs off the source")
    with nogil:
        for i in range(whole // (HELD * LANES)):
            block = i * HELD * LANES
            for k in range(HELD):
                held[k] = splat(0)
            for j in range(terms):
                shifted = <const Lanes*>&source[starts[j] + block]
                for k in range(HELD):
                    held[k] = held[k] + shifted[k] * weights[j]
            for k in range(HELD):
                (<Lanes*>&out[block])[k] = held[k]
        for i in range(whole, length):
            out[i] = 0
        for j in range(terms):
            for i in range(whole, length):
                out[i] += source[starts[j] + i] * weights[j]
