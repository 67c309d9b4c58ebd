"""A table's rows as one run of UTF-8, with a NUL after each cell. A cell is a string again only once it is picked."""

from cpython.bytearray cimport PyByteArray_Resize
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.string cimport memchr, memcmp, memcpy, strlen

from array import array

from likeltd.errors import InputError


cdef Py_ssize_t put(bytearray out, Py_ssize_t at, const char* cell, Py_ssize_t size) except -1:
    """Write a cell and its NUL, and return where they end."""
    if at + size >= len(out):
        PyByteArray_Resize(out, 2 * (at + size + 1))
    memcpy(<char*>out + at, cell, size)
    (<char*>out)[at + size] = 0
    return at + size + 1


cdef Py_ssize_t put_row(bytearray out, Py_ssize_t at, list cells, Py_ssize_t width, line) except -1:
    """Write a row without the spaces round its cells, and return where its last filled cell ends."""
    cdef str cell
    cdef const char* data
    cdef Py_ssize_t size, column = 0, end = at
    for cell in cells:
        if cell and (cell[0].isspace() or cell[-1].isspace()):
            cell = cell.strip()
        try:
            data = PyUnicode_AsUTF8AndSize(cell, &size)
        except UnicodeEncodeError as error:
            raise InputError(f"line {line} holds {cell[:40]!r}, which is not valid text. Retype it.") from error
        at, column = put(out, at, data, size), column + 1
        if not size:
            continue
        if memchr(data, 0, size):
            raise InputError(f"line {line} holds a NUL character. Save the file as CSV in UTF-8.")
        if column > width:
            raise InputError(
                f"line {line} has more cells than the header. A cell that holds the separator, such as a "
                "list of alleles, needs quotation marks."
            )
        end = at
    return end


cdef class PackedRows:
    """The rows under a header, without blank rows or repeats of the header."""

    cdef bytearray text
    cdef long long[::1] bounds  # of the rows in `text`
    cdef long long[::1] starts  # of the cells of the row that is being picked from
    cdef readonly object lines

    def __cinit__(self, list header not None, Py_ssize_t header_line, rows):
        self.text, self.lines = bytearray(), array("I")
        cdef Py_ssize_t heading = put_row(self.text, 0, header, len(header), header_line)
        cdef Py_ssize_t start = heading, end
        bounds = array("q", [start])
        add_bound, add_line = bounds.append, self.lines.append
        for line, cells in rows:
            if <Py_ssize_t>line <= header_line:
                continue
            end = put_row(self.text, start, cells, len(header), line)
            if end > start and (end - start != heading or memcmp(<char*>self.text, <char*>self.text + start, heading)):
                add_bound(end)
                add_line(line)
                start = end
        self.bounds, self.starts = bounds, array("q", [0]) * (len(header) + 1)

    def picked(self, indices, tuple groups not None):
        """For each of these rows and each group of columns in turn, the group's cells with a NUL between them.

        A column that the row lacks, such as -1, gives an empty cell.
        """
        cdef const char* text = self.text
        cdef tuple columns
        cdef size_t index
        cdef Py_ssize_t found, column, start, end
        cdef list picked = []
        cdef bytearray cells = bytearray(256)
        for index in indices:
            self.starts[0], found = self.bounds[index], 0
            for columns in groups:
                end = 0
                for column in columns:
                    while found <= column and self.starts[found] < self.bounds[index + 1]:
                        self.starts[found + 1] = self.starts[found] + strlen(text + self.starts[found]) + 1
                        found += 1
                    if 0 <= column < found:
                        start = self.starts[column]
                        end = put(cells, end, text + start, self.starts[column + 1] - start - 1)
                    else:
                        end = put(cells, end, text, 0)
                picked.append(PyUnicode_DecodeUTF8(cells, max(end - 1, 0), NULL))
        return picked


cdef class RowGroups:
    """Rows that share a name. Each points to the next of its group, so a group needs no object of its own."""

    cdef readonly dict first
    cdef unsigned int[::1] following  # 0 after a group's last row

    def __cinit__(self, names, Py_ssize_t count):
        cdef str name, previous = None
        cdef Py_ssize_t row, head = 0
        cdef unsigned int[::1] last = array("I", [0]) * count  # of the group that starts at each row
        self.first, self.following = {}, array("I", [0]) * count
        for row, name in enumerate(names):
            if name != previous:
                head, previous = self.first.setdefault(name, row), name
            if head != row:
                self.following[last[head]] = row
            last[head] = row

    def rows(self, size_t row):
        """This row, and those of its group that follow it."""
        cdef list rows = [row]
        while self.following[row]:
            row = self.following[row]
            rows.append(row)
        return rows
