"""Time the package beside its peers, and measure its memory.

    python -m benchmarks                   every part
    python -m benchmarks jobs lm glm       some entries of one part
    python -m benchmarks --save docs/benchmarks

jobs      whole jobs against the fastest of R's and Python's tools, each with a goal
calls     every class and family of methods, through every way to call it
scale     the growth of time and memory up to the largest sizes
machine   the import, the first compile, and the gain from a second core

R peers run through Rscript on the PATH, or the program that the RSCRIPT variable names.
"""

import os

os.environ["POLARS_MAX_THREADS"] = "1"  # polars reads it on import, and has no later control
