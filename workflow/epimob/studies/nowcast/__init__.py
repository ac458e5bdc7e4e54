"""Monthly production from daily mobility (Sampi and Jooste)."""
