# The gamma function and the gamma distribution's lower tail, with their derivatives by the shape.


cdef inline Lanes log_gamma(Lanes a, Lanes* digamma) noexcept nogil:
    """Stirling's series at z = a + 8, less the log of a (a + 1) ... (a + 7)."""
    cdef Lanes z = a + splat(8)
    cdef Lanes log_z = lane_log(z)
    cdef Lanes r = splat(1) / z
    cdef Lanes q = r * r
    cdef Lanes u = a * (a + splat(7))
    cdef Lanes outer = u * (u + splat(12))
    cdef Lanes inner = (u + splat(6)) * (u + splat(10))
    cdef Lanes rising = outer * inner
    cdef Lanes by_u = (u * 2.0 + splat(12)) * inner + (u * 2.0 + splat(16)) * outer
    cdef Lanes tail = 1.0 / 1188 + q * (-691.0 / 360360 + q * (1.0 / 156 - q * (3617.0 / 122400)))
    cdef Lanes slope_tail = 1.0 / 132 + q * (-691.0 / 32760 + q * (1.0 / 12 - q * (3617.0 / 8160)))
    tail = r * (1.0 / 12 + q * (-1.0 / 360 + q * (1.0 / 1260 + q * (-1.0 / 1680 + q * tail))))
    slope_tail = q * (1.0 / 12 + q * (-1.0 / 120 + q * (1.0 / 252 + q * (-1.0 / 240 + q * slope_tail))))
    digamma[0] = log_z - r * 0.5 - slope_tail - by_u * (a * 2.0 + splat(7)) / rising
    return (z - splat(0.5)) * log_z - z + splat(0.9189385332046728) + tail - lane_log(rising)


cdef inline Lanes log_gamma_below(
    Lanes a, double x, double log_x, Lanes log_factorial, Lanes digamma, Lanes* by_shape, Lanes* by_log_x
) noexcept nogil:
    """log P(a, x), given log_gamma(a + 1) and its derivative.

    P = x^a e^-x / gamma(a + 1) times the sum over n of x^n / ((a + 1) ... (a + n)). The terms are positive,
    so the log is accurate however small P is.
    """
    cdef Lanes gap = splat(x - 40) - a
    cdef LaneBits certain = less(splat(0), gap) & less(a * 100.0, gap * gap)  # 1 - P is under 1e-17
    cdef Lanes reach = choose(certain, splat(0), splat(x))
    cdef Lanes term = splat(1)
    cdef Lanes total = splat(1)
    cdef Lanes harmonic = splat(0)
    cdef Lanes weighted = splat(0)
    cdef Lanes place = a
    cdef Lanes step, unfinished = splat(1)
    cdef int _
    while lane_total(&unfinished) > 0:
        for _ in range(4):
            place = place + splat(1)
            step = splat(1) / place
            term = term * (reach * step)
            harmonic = harmonic + step
            total = total + term
            weighted = weighted + term * harmonic
        unfinished = choose(less(total * 1e-17, term), splat(1), splat(0))
    step = splat(1) / total
    by_shape[0] = choose(certain, splat(0), splat(log_x) - digamma - weighted * step)
    by_log_x[0] = choose(certain, splat(0), a * step)
    return choose(certain, splat(0), a * log_x - splat(x) - log_factorial + lane_log(total))


def gamma_terms(const double[::1] shapes, double x):
    """For checking. Each row is log gamma(a), digamma(a), log P(a, x), and its derivatives by a and log x."""
    cdef double[:, ::1] out = np.empty((shapes.shape[0], 5))
    cdef Lanes found[5]
    cdef Lanes a, log_factorial, digamma
    cdef Py_ssize_t n, k
    for n in range(shapes.shape[0]):
        a = splat(shapes[n])
        found[0] = log_gamma(a, &found[1])
        log_factorial = log_gamma(a + splat(1), &digamma)
        found[2] = log_gamma_below(a, x, log(x), log_factorial, digamma, &found[3], &found[4])
        for k in range(5):
            out[n, k] = each_lane(&found[k])[0]
    return np.asarray(out)
