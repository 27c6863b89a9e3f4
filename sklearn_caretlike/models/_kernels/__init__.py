"""Support vector machines and Gaussian processes, on scaled columns."""
