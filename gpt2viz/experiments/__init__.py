"""Measurements that need several runs or a modified network."""
