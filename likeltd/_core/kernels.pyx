"""The compiled kernels. setup.py builds this one source once for each instruction set."""

include "lanes.pxi"
include "genotype_sum.pxi"
include "dropout_dose.pxi"
include "dropout_likelihood.pxi"
include "dropout_coordinates.pxi"
include "convolution.pxi"
include "scoring.pxi"
