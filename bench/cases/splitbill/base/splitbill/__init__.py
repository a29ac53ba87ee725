"""Shared expenses for a group of people."""
