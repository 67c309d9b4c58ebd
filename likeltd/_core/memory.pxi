# The kernels' memory. NumPy owns all of it, so there is nothing to free.

import numpy as np

cdef extern from *:
    """
    /* Without slack for alignment, AddressSanitizer sees an overrun of even one number. */
    #ifdef __SANITIZE_ADDRESS__
      #define SLACK_BYTES 0
    #else
      #define SLACK_BYTES 63
    #endif
    """
    enum: SLACK_BYTES


cdef void* borrow(list owner, array, dtype, tuple shape) except NULL:
    """The data of a contiguous array of this type and shape. `owner` keeps it alive."""
    if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
        raise ValueError(f"expected a contiguous {np.dtype(dtype)} array of shape {shape}, got {array.shape}")
    owner.append(array)
    return <void*><size_t>array.__array_interface__["data"][0]


cdef void* reserve(list owner, Py_ssize_t size) except NULL:
    """`size` zeroed bytes that start on a cache line. `owner` keeps them alive."""
    cdef unsigned char[::1] space = np.zeros(max(size + SLACK_BYTES, 1), np.uint8)
    owner.append(space)
    return <void*>((<size_t>&space[0] + SLACK_BYTES) & ~<size_t>SLACK_BYTES)


cdef Lanes* reserve_lanes(list owner, Py_ssize_t count) except NULL:
    return <Lanes*>reserve(owner, count * sizeof(Lanes))


cdef double* reserve_doubles(list owner, Py_ssize_t count) except NULL:
    return <double*>reserve(owner, count * sizeof(double))
