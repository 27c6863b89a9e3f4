"""Trees and forests, on one compiled grower."""
