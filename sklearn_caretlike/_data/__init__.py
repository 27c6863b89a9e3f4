"""The input gate: tables, outcomes, dummy coding and formulas are checked here, once."""
