"""Runs the methods of Karati et al., which check a queue in sub-batches."""

from dataclasses import replace

import numpy as np

from .._core import NativeJob
from .._engine.context import VerifyContext
from .._engine.methods import Method
from .costs import CurveCosts

# Ctrl-C waits for a call into C, which searches for signs for about this long, or for one block.
_MAX_SEARCH_SECONDS = 0.1


def check_subbatches(
    native: NativeJob, model: CurveCosts, method: Method, context: VerifyContext
) -> None:
    """Check the queue of `native` in sub-batches, and check failed ones again at half the size."""
    sampler, group_size = context.sampler, method.effective_group_size
    sign_bits = 0 if method.spec.sign_search_cost is None else group_size
    values, bits = sampler.sample_uniform(len(native.verdicts), extra_bits=sign_bits)

    def check_queue() -> None:
        context.raise_if_cancelled()
        native.check_subbatches(method.native_options, values if sampler.bits else None, bits)

    while queued_count := native.counters.queued:
        block_seconds = model.lanes * model.estimate_subbatch_seconds(method)
        block_size = model.lanes * group_size
        if queued_count / block_size * block_seconds <= _MAX_SEARCH_SECONDS:
            check_queue()
        else:
            step = block_size * max(int(_MAX_SEARCH_SECONDS / block_seconds), 1)
            rows, failed_rows = native.get_queue(), []
            for first in range(0, queued_count, step):
                native.set_queue(rows[first : first + step])
                check_queue()
                failed_rows.append(native.get_queue())
            native.set_queue(np.concatenate(failed_rows))
        if group_size <= 2:
            return
        group_size = -(-group_size // 2)
        method = replace(method, group_size=group_size)
