# Scoring a database: each profile's strength is a sum of one table entry for each locus.


def best_scores(const unsigned short[:, ::1] codes, const double[:, :, ::1] tables, double[::1] best):
    """The largest over c of sum over l of tables[c, l, codes[i, l]] for each profile i."""
    cdef Py_ssize_t i, locus, loci = codes.shape[1]
    cdef double total
    cdef int c
    if tables.shape[1] != loci or best.shape[0] != codes.shape[0]:
        raise ValueError("the arrays differ in shape")
    if codes.shape[0] and np.max(codes) >= tables.shape[2]:
        raise ValueError("a code is not in the tables")
    with nogil:
        for i in range(codes.shape[0]):
            best[i] = -INFINITY
            for c in range(tables.shape[0]):
                total = 0
                for locus in range(loci):
                    total += tables[c, locus, codes[i, locus]]
                best[i] = max(best[i], total)
