"""A mobility index and its delayed association with cases (Her, Saeed, Tram and Bhatnagar)."""
