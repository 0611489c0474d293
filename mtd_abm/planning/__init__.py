"""Whole plans: finding good ones, bounding the best, and playing against a target that learns."""
