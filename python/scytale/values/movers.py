"""The functions of NumPy that do no arithmetic, and so serve every type of element alike."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

MOVERS: tuple[Callable[..., Any], ...] = (
    *(np.copy, np.reshape, np.ravel, np.transpose, np.swapaxes, np.moveaxis, np.squeeze),
    *(np.expand_dims, np.broadcast_to, np.flip, np.fliplr, np.flipud, np.rot90, np.roll),
    *(np.tile, np.repeat, np.take, np.diag, np.diagonal, np.tril, np.triu, np.pad),
    *(np.take_along_axis, np.delete, np.atleast_1d, np.atleast_2d, sliding_window_view),
)
"""Each rearranges the elements of its first argument."""
SPLITTERS: tuple[Callable[..., Any], ...] = (np.split, np.array_split, np.hsplit, np.vsplit)
"""Each cuts its first argument into a list of views."""
JOINERS: tuple[Callable[..., Any], ...] = (
    *(np.concatenate, np.stack, np.hstack, np.vstack, np.column_stack),
)
"""Each joins the arrays in its first argument."""
SORTERS: tuple[Callable[..., Any], ...] = (np.sort, np.partition, np.min, np.amin, np.max, np.amax)
"""Each picks elements of its first argument by their order."""
RANKERS: tuple[Callable[..., Any], ...] = (np.argsort, np.argpartition, np.argmin, np.argmax)
"""Each gives places in its first argument by the order of the elements."""
CONTRACTIONS: tuple[Callable[..., Any], ...] = (
    *(np.dot, np.outer, np.inner, np.tensordot, np.convolve, np.correlate),
)
"""Each sums products of its first two arguments."""
