"""Checking, comparing and describing releases."""
