"""Plans: their format, reading one however it was written, and what each task waits for."""
