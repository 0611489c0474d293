"""Vessel tracks: reading them, cutting them into trips, and the file that keeps those."""
