# The change of variables between the optimiser's coordinates and the discrete model's parameters.
#
# The model measures every dose against one reference contributor, so "the reference has no DNA" lies at
# the end of a long diagonal ridge. The optimiser instead gives each contributor a level t_i and each
# replicate a shift s_r, with log contribution = t_i - t_ref and log odds of dropout = s_r + power * t_ref.
# The drop-in constant is the square of its coordinate, so that zero is an ordinary smooth point, and is
# held where no drop-in probability passes 1. Each coordinate is `origin + scale * x`.

cdef class DropoutCoordinates:
    """Maps x to parameters, and their gradient back. Not thread safe."""

    cdef const double[::1] origin
    cdef const double[::1] scale
    cdef int contributors, replicates, size
    cdef bint scaled_dropin
    cdef double log_dropin_limit
    cdef double reference_level, power, root_dropin, limit_slope
    cdef int limiting_replicate
    cdef bint limited

    def __init__(self, origin, scale, int contributors, int replicates, scaled_dropin, largest_frequency):
        """The reference is contributor 0."""
        self.origin = origin
        self.scale = scale
        self.size = min(len(origin), len(scale))
        self.contributors = contributors
        self.replicates = replicates
        self.scaled_dropin = scaled_dropin
        self.log_dropin_limit = -log(largest_frequency)

    def to_parameters(self, const double[::1] x, double[::1] parameters):
        cdef int i, odds = 2 * self.contributors, last = self.size - 1
        cdef double limit = self.log_dropin_limit
        if x.shape[0] != self.size or parameters.shape[0] != self.size:
            raise ValueError(f"expected {self.size} coordinates")
        for i in range(self.size):
            parameters[i] = self.origin[i] + self.scale[i] * x[i]
        self.reference_level = parameters[0] if self.contributors else 0
        self.power = parameters[last - 1]
        self.root_dropin = parameters[last]
        for i in range(self.contributors):
            parameters[i] -= self.reference_level
        self.limiting_replicate = odds
        for i in range(odds, odds + self.replicates):
            parameters[i] += self.power * self.reference_level
            if parameters[i] < parameters[self.limiting_replicate]:
                self.limiting_replicate = i
        self.limit_slope = 0
        if self.scaled_dropin:
            limit += log1p(exp(parameters[self.limiting_replicate]))
            self.limit_slope = logistic(parameters[self.limiting_replicate])
        parameters[last] = log(self.root_dropin * self.root_dropin)
        self.limited = parameters[last] > limit
        if self.limited:
            parameters[last] = limit

    def pull_back(self, double[::1] gradient):
        """Turn the gradient at the last `to_parameters` into that of its negative by x, in place."""
        cdef int i, odds = 2 * self.contributors, last = self.size - 1
        cdef double by_odds = 0
        if gradient.shape[0] != self.size:
            raise ValueError(f"expected {self.size} slopes")
        if self.limited:
            gradient[self.limiting_replicate] += gradient[last] * self.limit_slope
        gradient[last] = 0 if self.limited or self.root_dropin == 0 else 2 * gradient[last] / self.root_dropin
        for i in range(odds, odds + self.replicates):
            by_odds += gradient[i]
        gradient[last - 1] += by_odds * self.reference_level
        if self.contributors:
            gradient[0] = by_odds * self.power
            for i in range(1, self.contributors):
                gradient[0] -= gradient[i]
        for i in range(self.size):
            gradient[i] *= -self.scale[i]
