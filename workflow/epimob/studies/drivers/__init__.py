"""Which lagged variables predict a series (Lash, Sajeesh and Araz)."""
