"""The numbers that several families of methods share."""

TINY = 1e-300  # stands for a zero that would be divided by, or have its logarithm taken
POWER = 0.8  # of the test by which the smallest detectable effect is defined
DAYS_A_YEAR = 365.25
