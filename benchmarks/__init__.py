"""Time the package against its peers: ``python -m benchmarks [JOB ...]``.

Every contender gets the same rows, splits and candidates, and one thread. A time covers
tuning and the final fit. R peers run through ``Rscript`` on the PATH, or the program that the
``RSCRIPT`` variable names; they need caret and jsonlite.

To add a job, put a ``Job`` in the ``JOBS`` of its family's Python file, and its R peers under the
same name in the ``peers`` of the R file beside it. List a new family in ``__main__.py``.
"""
